// The hub's HTTP API. Any answer of 401 raises `signed-out` on the window.

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

const CLOCK_TOLERANCE_MS = 5000;
let clockOffset;

/** The hub's time. A laptop whose clock is wrong must not see a fresh confirmation as expired. */
export const hubNow = () => Date.now() + (Math.abs(clockOffset) > CLOCK_TOLERANCE_MS ? clockOffset : 0);

async function request(method, path, body) {
  const options = { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api${path}`, options).catch(() => {
    throw new ApiError("The hub cannot be reached.");
  });
  clockOffset ??= Date.parse(response.headers.get("date")) - Date.now();
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("signed-out"));
  const { detail } = await response.json().catch(() => ({}));
  throw new ApiError(detail ?? `The hub cannot be reached (HTTP ${response.status}).`, response.status);
}

const json = (response) => (response.status === 204 ? null : response.json());

export const get = (path, query) => request("GET", query ? `${path}?${new URLSearchParams(query)}` : path).then(json);
export const post = (path, body = {}) => request("POST", path, body).then(json);
export const remove = (path) => request("DELETE", path);

/** Yields each line of JSON as it arrives. */
export async function* getLines(path, query) {
  const { body } = await request("GET", `${path}?${new URLSearchParams(query)}`);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unfinished = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** Runs a read-only tool outside any conversation. */
export const look = (tool, args = {}) => post(`/tools/${tool}`, args);

/** Starts or resumes a turn and returns its first event. The rest arrive by following the conversation. */
export async function begin(path, body) {
  const reader = (await request("POST", path, body)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = ""; ;) {
    const { value, done } = await reader.read();
    if (done) throw new ApiError("The hub closed the connection.");
    const event = (text += value).match(/(?:^|\n)data: ([^\n]*)\n/);
    if (event) {
      reader.cancel();
      return JSON.parse(event[1]);
    }
  }
}

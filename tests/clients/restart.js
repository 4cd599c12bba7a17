// Restarts api with a TypeScript SDK, gives the answer that it is told to, and prints what it saw.
// Usage: node restart.js v1|v2 ANSWER_AS_JSON SERVER_AS_JSON

const [sdk, answer, server] = process.argv.slice(2);
const { url, headers, ...command } = JSON.parse(server);

const modules = {
  v1: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js", "sdk/types.js"],
  v2: ["client", "client/stdio"],
}[sdk];
const { Client, StdioClientTransport, StreamableHTTPClientTransport, ElicitRequestSchema } =
  Object.assign({}, ...(await Promise.all(modules.map((it) => import(`@modelcontextprotocol/${it}`)))));

const client = new Client(
  { name: `typescript-${sdk}`, version: "1" },
  { capabilities: { elicitation: {} }, versionNegotiation: { mode: "auto" } },
);
const questions = [];
client.setRequestHandler(sdk === "v1" ? ElicitRequestSchema : "elicitation/create", (request) => {
  questions.push(request.params.message);
  return JSON.parse(answer);
});
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
    : new StdioClientTransport(command),
);

// With the list at hand, the client checks each result against its tool's output schema.
await client.listTools();
const progress = [];
const call = { name: "restart_service", arguments: { service: "api", reason: "it hangs" } };
const options = { onprogress: (step) => progress.push(step.message) };
const result = await (sdk === "v1"
  ? client.callTool(call, undefined, options)
  : client.callTool(call, options));

const version = client.getNegotiatedProtocolVersion?.();
console.log(JSON.stringify({ version, questions, progress, result }));
await client.close();

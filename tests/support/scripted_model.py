"""An OpenAI-compatible endpoint that says what a test tells it to, on both APIs.

    with ScriptedModel() as model, RunningHub(folder, model=model.settings) as hub:
        model.script(call("get_cpu_usage"), [call("a", x=1), call("b")], "The answer.")

A reply is text, a call, a list of those, a `Failure`, a `Raw` stream, or a function from the
request's body to a reply. Like the real providers, it refuses a malformed conversation.
"""

import json
import re
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

USAGE = {"input_tokens": 100, "output_tokens": 10}
DONE = "data: [DONE]\n\n"
HANG_UP = object()

_numbers = count(1)


@dataclass
class Call:
    name: str
    arguments: str


def call(tool, /, **arguments):
    return Call(tool, json.dumps(arguments))


@dataclass
class Failure:
    status: int
    error: object = "It broke."
    headers: dict = field(default_factory=dict)


class Raw:
    """Each part is an event, text to send as it is, `HANG_UP`, or something to wait for: a number
    of seconds or a `threading.Event`."""

    def __init__(self, *parts, content_type="text/event-stream"):
        self.parts = parts
        self.content_type = content_type


def chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def fragment(name=None, arguments=None, **fields):
    function = {"name": name, "arguments": arguments}
    function = {key: value for key, value in function.items() if value is not None}
    return chunk(tool_calls=[{"function": function, **fields}])


def tool_results(request):
    """What the tools returned, as the model sees it."""
    if "input" in request:
        return [item["output"] for item in request["input"] if "output" in item]
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def offered(request):
    return [tool.get("function", tool)["name"] for tool in request.get("tools", [])]


class ScriptedModel:
    def __init__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.socket.listen(1024)  # The usual backlog of 5 drops a burst of connections.
        self._server.model = self
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.settings = {"name": "scripted", "base_url": self.url}
        self.script()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies, then=None, refuse=None):
        """Start afresh. `then` answers once `replies` run out.

        `refuse` sees each request first, and may return a `Failure`, which uses up no reply.
        """
        self.requests, self.headers = [], []
        self._replies = deque(replies)
        self._then = then or Failure(400, "The script has run out.")
        self._refuse = refuse or (lambda _: None)

    def reply_to(self, request, headers):
        self.requests.append(request)
        self.headers.append(headers)
        if problem := _malformed(request):
            return Failure(400, problem)
        reply = self._refuse(request) or (self._replies.popleft() if self._replies else self._then)
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Failure | Raw):
            return reply
        parts = reply if isinstance(reply, list) else [reply]
        return Raw(*(_response_events if "input" in request else _chat_chunks)(parts))


def _words(text):
    return re.findall(r"\s*\S+|\s+", text)


def _chat_chunks(parts):
    yield chunk(role="assistant", content="")
    for text in (part for part in parts if isinstance(part, str)):
        yield from (chunk(content=word) for word in _words(text))
    calls = [part for part in parts if isinstance(part, Call)]
    for index, each in enumerate(calls):
        yield fragment(each.name, "", index=index, id=f"call_{next(_numbers)}", type="function")
        yield from (fragment(arguments=word, index=index) for word in _words(each.arguments))
    yield chunk("tool_calls" if calls else "stop")
    usage = {"prompt_tokens": USAGE["input_tokens"], "completion_tokens": USAGE["output_tokens"]}
    yield {"choices": [], "usage": usage}
    yield DONE


def _response_events(parts):
    yield {"type": "response.created", "response": {"error": None, "usage": None}}
    items = [{"type": "reasoning", "summary": [], "encrypted_content": "c2VhbGVk"}]
    for part in parts:
        if isinstance(part, Call):
            items.append(
                {"type": "function_call", "call_id": f"call_{next(_numbers)}", **vars(part)}
            )
        else:
            content = [{"type": "output_text", "text": part, "annotations": []}]
            items.append({"type": "message", "role": "assistant", "content": content})
    for item in items:
        item["id"] = f"item_{next(_numbers)}"
        yield {"type": "response.output_item.added", "item": {"type": item["type"]}}
        for word in _words(item["content"][0]["text"]) if "content" in item else ():
            yield {"type": "response.output_text.delta", "delta": word}
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"error": None, "usage": USAGE}}


def _malformed(request):
    if None in request.values() or request.get("tools") == []:
        return "Null or empty fields are not allowed."
    names, waiting, seen = offered(request), set(), set()
    for item in request.get("messages") or request["input"]:
        if answered := item.get("tool_call_id") or ("output" in item and item["call_id"]):
            if answered not in waiting:
                return f"No call has the id {answered}."
            waiting.remove(answered)
        elif waiting and "role" in item:
            break
        calls = [(each["id"], each["function"]) for each in item.get("tool_calls", [])]
        for call_id, function in [(item["call_id"], item)] if "arguments" in item else calls:
            if call_id in seen or not _is_object(function["arguments"]):
                return f"The call {call_id} has a repeated id or invalid arguments."
            waiting.add(call_id)
            seen.add(call_id)
            names.append(function["name"])
    if waiting:
        return f"These calls have no reply: {waiting}."
    return next(
        (f"Bad name: {n}" for n in names if not re.fullmatch(r"[\w-]{1,64}", n, re.ASCII)), None
    )


def _is_object(text):
    with suppress(ValueError):
        return isinstance(json.loads(text), dict)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def finish(self):
        with suppress(ConnectionError):
            super().finish()

    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != ("/v1/responses" if "input" in request else "/v1/chat/completions"):
            return self._fail(Failure(404, "No such page."))
        reply = self.server.model.reply_to(request, self.headers)
        return self._fail(reply) if isinstance(reply, Failure) else self._stream(reply)

    def _fail(self, failure):
        error = {"message": failure.error} if isinstance(failure.error, str) else failure.error
        body = json.dumps({"error": error}).encode()
        self._start(
            failure.status, "application/json", {"Content-Length": len(body)} | failure.headers
        )
        self.wfile.write(body)

    def _stream(self, reply):
        self._start(200, reply.content_type, {"Transfer-Encoding": "chunked"})
        for part in reply.parts:
            if isinstance(part, dict | str):
                data = (part if isinstance(part, str) else f"data: {json.dumps(part)}\n\n").encode()
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
                continue
            self.wfile.flush()
            if isinstance(part, threading.Event):
                part.wait(60)
            elif part is HANG_UP or self.server.model.closing.wait(part):
                self.close_connection = True
                return
        self.wfile.write(b"0\r\n\r\n")

    def _start(self, status, content_type, headers):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

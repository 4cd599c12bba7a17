"""Traces, metrics and logs of one turn that passes through a server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.hub import RunningHub, only
from tests.support.program import wait_until

SECRET = "hunter2hunter2"


@pytest.fixture(scope="module")
def collector():
    """An OTLP endpoint that keeps what it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response_only(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def hub(tmp_path_factory, collector):
    telemetry = {"traces_url": f"http://127.0.0.1:{collector.server_port}/v1/traces"}
    with RunningHub(tmp_path_factory.mktemp("hub"), telemetry=telemetry) as running:
        yield running


@pytest.fixture(scope="module")
def turn_id(hub):
    asked = only(hub.ask("alice", f"/restart web password={SECRET}"), "confirmation_asked")
    return hub.answer("alice", asked, confirm=False)[-1]["turn_id"]


def spans_in(collector):
    return [
        (
            next(
                a.value.string_value for a in batch.resource.attributes if a.key == "service.name"
            ),
            span,
        )
        for body in list(collector.bodies)
        for batch in ExportTraceServiceRequest.FromString(body).resource_spans
        for scope in batch.scope_spans
        for span in scope.spans
    ]


def test_one_trace_reaches_from_the_question_into_the_server(collector, turn_id):
    def is_joined():
        spans = spans_in(collector)
        traces = {span.trace_id for _, span in spans if turn_id in str(span.attributes)}
        names = {(program, span.name) for program, span in spans if span.trace_id in traces}
        return {
            ("ops-assistant-hub", "plan"),
            ("ops-assistant-service", "tools/call restart_service"),
        } <= names

    wait_until(is_joined)
    assert SECRET.encode() not in b"".join(collector.bodies)


def test_the_hub_and_the_server_log_the_same_turn_id(hub, turn_id):
    entries = [json.loads(line) for line in hub.output.splitlines() if line.startswith("{")]
    events = {entry["event"] for entry in entries if entry.get("turn") == turn_id}
    assert {"tool called", "turn ended"} <= events
    assert SECRET not in hub.output


@pytest.mark.usefixtures("turn_id")
def test_metrics_count_turns_tools_hosts_and_restarts(hub):
    assert hub.http.get("/metrics").status_code == 401
    text = hub.http.get("/metrics", headers=hub.headers("prometheus")).text
    values = {
        (sample.name.removeprefix("ops_assistant_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["turns_total", "built-in", "answered"] == 1
    assert values["tool_seconds_count", "ok", "restart_service"] == 2
    assert values["restarts_total", "declined"] == 1
    assert values["hosts", "up"] == 1
    assert hub.http.get("/readyz").status_code == 200

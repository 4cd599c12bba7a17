"""The HTTP API without a browser: its guards, and whose conversations it shows."""

from itertools import islice

import pytest

from tests.support.hub import RunningHub, parse_events


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with RunningHub(tmp_path_factory.mktemp("hub"), demo=False) as running:
        yield running


@pytest.fixture(scope="module")
def events(hub):
    return hub.ask("alice", "/memory")


@pytest.fixture
def path(events):
    return f"/api/conversations/{events[0]['conversation_id']}"


def test_only_signing_in_is_open_to_strangers(hub):
    routes = hub.http.get("/openapi.json").json()["paths"]
    answers = {
        route: hub.http.request(method, route, json={}).status_code
        for route, methods in routes.items()
        for method in methods
        if route.startswith("/api/")
    }
    assert {route for route, status in answers.items() if status != 401} == {
        "/api/signin",
        "/api/signout",
    }


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "rebound.example"}, 421),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Content-Type": "text/plain"}, 403),
    ],
)
def test_another_site_cannot_use_the_cookie(hub, headers, status):
    cookie = hub.http.get(hub.link("bob")).headers["set-cookie"].partition(";")[0]
    hub.http.cookies.clear()
    sent = hub.http.post(
        "/api/chat", json={"message": "/help"}, headers={"Cookie": cookie} | headers
    )
    assert sent.status_code == status


def test_the_page_may_run_only_its_own_files(hub):
    policy = hub.http.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    ("method", "suffix"),
    [("GET", ""), ("GET", "/events"), ("GET", "/timeline"), ("POST", "/stop"), ("DELETE", "")],
)
def test_a_conversation_is_its_owners_alone(hub, path, method, suffix):
    assert hub.http.request(method, path + suffix, headers=hub.headers("rita")).status_code == 404
    assert hub.http.get("/api/conversations", headers=hub.headers("rita")).json() == []


def test_a_stream_resumes_after_last_event_id(hub, events, path):
    headers = hub.headers("alice") | {"Last-Event-ID": str(events[2]["id"])}
    with hub.http.stream("GET", f"{path}/events", headers=headers) as stream:
        assert list(islice(parse_events(stream.iter_lines()), len(events) - 3)) == events[3:]


def test_a_tool_runs_with_the_callers_own_rights(hub):
    def look(user, **arguments):
        return hub.http.post(
            "/api/tools/get_memory_info", json=arguments, headers=hub.headers(user)
        )

    assert look("rita").json()["total_bytes"] > 0
    assert look("stranger").status_code == 403
    assert "has no argument 'tool'" in look("rita", tool="x").json()["detail"]

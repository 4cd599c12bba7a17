import pytest
from aiohttp import web

from tests.support.chat import ChatStandIn
from tests.support.hub import RunningHub
from tests.support.program import wait_until


class Receiver(ChatStandIn):
    def routes(self):
        async def receive(request):
            self.messages.append(await request.json())
            return web.Response(status=307, headers={"Location": "/elsewhere"})

        return [web.post("/{path}", receive)]


def ask(hub, user, text, **fields):
    headers = hub.headers(user) | {"Host": "ops.example"}
    response = hub.http.post("/webhook", json={"text": text, **fields}, headers=headers)
    assert response.status_code == 200, response.text
    return response.json()


def test_it_answers_as_the_tokens_user(hub):
    assert "`worker` running" in ask(hub, "rita", "/services", user_name="wes")["text"]
    assert "worker" not in ask(hub, "wes", "/services", user_name="rita")["text"]


def test_the_text_is_escaped_as_for_slack(hub, model):
    model.script("**Look** <!channel> & [here](https://evil.example/x)")
    text = ask(hub, "rita", "hello there")["text"]
    assert "*Look* &lt;!channel&gt; &amp; here (https[:]//evil[.]example/x)" in text


def test_a_thread_is_a_conversation(hub, model):
    model.script("Teal.", "Yes.")
    ask(hub, "rita", "which colour?", thread="t1")
    ask(hub, "rita", "sure?", thread="t1")
    assert "Teal." in str(model.requests[-1])


def test_a_restart_comes_back_as_a_pending_operation(hub):
    pid = hub.pid_of("web")
    answer = ask(hub, "alice", "/restart web")
    assert "Restart web on web-1?" in answer["text"]
    assert f"ops-assistant approve {answer['operation_id']}" in answer["text"]
    assert "operation_id" not in ask(hub, "rita", "/restart web")
    assert hub.pid_of("web") == pid


@pytest.mark.parametrize("path", ["/webhook", "/alerts"])
def test_it_takes_a_token_and_never_the_cookie(hub, path):
    body = {"text": "/help", "alerts": []}
    session = hub.http.get(hub.link("rita")).cookies
    assert session
    assert hub.http.post(path, json=body).status_code == 401
    hub.http.cookies.clear()
    assert hub.http.post(path, json=body, headers={"Authorization": "Bearer x"}).status_code == 401


@pytest.mark.parametrize(
    "body", [b"", b"{", b"\xff", b'{"text": 5}', b"text=+", b"text=" + b"x" * 9000], ids=len
)
def test_a_malformed_body_is_refused(hub, body):
    response = hub.http.post("/webhook", content=body, headers=hub.headers("rita"))
    assert response.status_code in (400, 422)


def test_a_response_url_is_used_only_on_configured_hosts(tmp_path):
    with Receiver() as listed, Receiver() as other:
        webhook = {"response_hosts": f"127.0.0.1:{listed.port}"}
        with RunningHub(tmp_path, demo=False, webhook=webhook) as hub:
            inline = ask(hub, "rita", "/help", response_url=f"{other.url}/hook")["text"]
            assert "webhook.response_hosts" in inline
            assert "/why" in inline
            assert (
                "/why" not in ask(hub, "rita", "/help", response_url=f"{listed.url}/hook")["text"]
            )
            wait_until(lambda: "status 307" in hub.output)
        (message,) = listed.messages
        assert "/why" in message["text"]
        assert not other.messages

"""The three ways in, and every way out."""

from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.hub import TEAM, RunningHub, parse_events
from tests.support.openid import new_key, running_issuer
from tests.support.program import run
from tests.web.provider import CLIENT, offer_sign_in

PASSWORD = "pässword 密码 correct"


@pytest.fixture(scope="module")
def issuer():
    with running_issuer() as running:
        offer_sign_in(running)
        yield running


@pytest.fixture(scope="module")
def hub(tmp_path_factory, issuer):
    access = {"rules": [*TEAM["rules"], {"who": ["group:sre"], "allow": ["read"]}]}
    auth = {"oidc": {"issuer": issuer.url, **CLIENT}}
    with RunningHub(
        tmp_path_factory.mktemp("hub"), demo=False, access=access, auth=auth
    ) as running:
        running.token("alice")
        run("user", "password", "alice", config=running.config, input=f"{PASSWORD}\r\n", check=True)
        yield running


@pytest.fixture
def client(hub):
    with httpx2.Client(base_url=hub.url, follow_redirects=True, timeout=30) as fresh:
        yield fresh


def guess(client, name, password, address):
    body = {"name": name, "password": password}
    return client.post("/api/signin", json=body, headers={"X-Forwarded-For": address})


def test_a_password_leads_to_the_page_that_was_asked_for(hub, visit):
    alice = visit(at=f"{hub.url}/#/audit")
    alice.page.get_by_label("Name").fill("alice")
    alice.page.get_by_label("Password").fill("wrong")
    alice.page.keyboard.press("Enter")
    expect(alice.page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
    alice.page.get_by_label("Password").fill(PASSWORD)
    alice.page.keyboard.press("Enter")
    expect(alice.page.get_by_role("heading", name="Audit record")).to_be_visible()


def test_guesses_are_throttled_without_locking_the_owner_out(client):
    with ThreadPoolExecutor(8) as pool:
        guesses = pool.map(lambda n: guess(client, "alice", f"guess {n}", "192.0.2.1"), range(8))
    assert sorted(each.status_code for each in guesses) == [401] * 5 + [429] * 3
    assert guess(client, "alice", PASSWORD, "192.0.2.1").status_code == 429
    assert guess(client, "alice", PASSWORD, "192.0.2.2").status_code == 204


def test_no_password_and_no_user_look_like_a_wrong_password(hub, client):
    hub.token("bob")
    answers = [guess(client, name, "", "192.0.2.3") for name in ("alice", "bob", "nobody")]
    assert {(each.status_code, each.text) for each in answers} == {(401, answers[0].text)}


def test_a_link_works_once(hub, client, visit):
    link = hub.link("alice")
    client.get(link)
    assert client.get("/api/me").json()["user"] == "alice"
    expect(visit(at=link).page.get_by_role("alert")).to_contain_text("used already")


def test_no_secret_is_stored_or_logged(hub, client):
    link = hub.link("alice")
    client.get(hub.link("alice"))
    stored = b"".join(path.read_bytes() for path in hub.folder.rglob("hub.db*"))
    assert b"$argon2id$" in stored
    for secret in (PASSWORD, hub.token("alice"), link.partition("=")[2], *client.cookies.values()):
        assert secret.encode() not in stored + hub.output.encode()


def test_the_providers_groups_decide_what_a_person_may_do(hub, issuer, visit):
    issuer.claims, issuer.details = {}, {"groups": ["sre"]}
    member = visit(at=f"{hub.url}/#/audit")
    member.link("Use single sign-on").click()
    expect(member.page.get_by_text("No entries.")).to_be_visible()
    expect(member.page.get_by_role("navigation")).to_contain_text("oidc:alice@example.com")

    issuer.claims = {"groups": ["sales"]}
    other = visit()
    other.link("Use single sign-on").click()
    expect(other.page.get_by_role("alert")).to_contain_text("may not read web-1")


@pytest.mark.parametrize(
    ("claims", "details"),
    [
        ({"nonce": "another"}, {}),
        ({"aud": "another-client"}, {}),
        ({"iss": "https://other.example"}, {}),
        ({"exp": 1}, {}),
        ({"email_verified": False}, {}),
        ({"email_verified": False, "email": None}, {"email": "a@example.com", "sub": "other"}),
        ({}, {"email": "unverified@example.com"}),
        ({"key": new_key()}, {}),
    ],
)
def test_a_flawed_identity_signs_nobody_in(issuer, client, claims, details):
    issuer.claims, issuer.details = claims, details
    assert client.get("/signin/openid").url.params["failed"] == "provider"
    assert client.get("/api/me").status_code == 401


def test_a_sign_in_started_in_another_browser_is_refused(hub, issuer, client):
    issuer.claims, issuer.details = {}, {}
    to_provider = httpx2.get(f"{hub.url}/signin/openid").headers["location"]
    assert client.get(to_provider).url.params["failed"] == "provider"
    assert client.get("/api/me").status_code == 401


@pytest.mark.parametrize("way", ["sign-out", "new-password", "revoke", "remove"])
def test_revoking_ends_open_streams_and_sends_nothing_more(hub, client, way):
    user = f"user-{way}"
    first = hub.ask(user, "/help")
    if way in ("sign-out", "new-password"):
        client.get(hub.link(user))
    else:
        client.headers.update(hub.headers(user))
    path = f"/api/conversations/{first[0]['conversation_id']}/events?after={first[-1]['id']}"
    with client.stream("GET", path) as stream:
        assert stream.status_code == 200
        kept = dict(client.cookies)
        match way:
            case "sign-out":
                client.post("/api/signout", json={})
            case "new-password":
                run("user", "password", user, config=hub.config, input=PASSWORD, check=True)
                hub.ask(user, "/help", conversation_id=first[0]["conversation_id"])
            case "revoke":
                run("token", "revoke", hub.token(user), config=hub.config, check=True)
            case "remove":
                run("user", "remove", user, config=hub.config, check=True)
        assert list(parse_events(stream.iter_lines())) == []
    client.cookies.update(kept)
    assert client.get("/api/me").status_code == 401


def test_signing_out_clears_the_other_tabs_too(visit):
    rita = visit("rita")
    rita.ask("/help")
    other_tab = rita.context.new_page()
    other_tab.goto(rita.page.url)
    other_tab.get_by_role("button", name="Sign out").click()
    expect(rita.button("Sign in")).to_be_visible()


def test_the_commands_list_revoke_and_explain(hub):
    def command(*arguments, **options):
        return run(*arguments, config=hub.config, **options)

    headers = hub.headers("carol")
    assert "alice  (has a password)\n" in command("user", "list").stdout
    (line,) = [line for line in command("token", "list").stdout.splitlines() if "carol" in line]
    assert "no such token" in command("token", "revoke", line[:2]).stderr
    command("token", "revoke", line.split()[0], check=True)
    assert hub.http.get("/api/me", headers=headers).status_code == 401
    assert "8 to 1,024" in command("user", "password", "carol", input="short").stderr

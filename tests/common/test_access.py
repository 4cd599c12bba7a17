import pytest
import yaml

from ops_common.access import Access, Request
from ops_common.identity import Caller, os_account
from ops_common.settings import Settings, load_settings
from tests.support.program import write_settings

RULES = {
    "groups": {"sre": ["alice", "group:on-call"]},
    "rules": [
        {"who": ["sre", "carol"], "allow": ["read"]},
        {"who": "sre", "allow": "restart", "hosts": ["web-*"], "services": ["api", "worker-*"]},
    ],
}


def restarting(user, service="api.service", host="web-1", groups=(), **options):
    return Request(Caller(user, "test", groups), "restart", host, service, **options)


@pytest.fixture
def access(tmp_path):
    return Access(load_settings(write_settings(tmp_path, access=RULES)))


@pytest.mark.parametrize(
    ("request_", "allowed"),
    [
        (restarting("alice"), True),
        (restarting("alice", "worker-2.service"), True),
        (restarting("dana", groups=("on-call",)), True),
        (restarting("alice", must_be_named=True), True),
        (restarting("alice", "worker-2.service", must_be_named=True), False),
        (restarting("alice", "api.socket"), False),
        (restarting("alice", "*"), False),
        (restarting("alice", host="db-1"), False),
        (restarting("carol"), False),
        (restarting("sre"), False),
        (restarting("group:on-call"), False),
        (restarting("dana", groups=("alice",)), False),
    ],
)
def test_rules_decide_on_user_host_and_service(access, request_, allowed):
    assert access.allows(request_) is allowed


def test_without_rules_only_the_starting_account_reads():
    access = Access(Settings())
    assert access.allows(Request(Caller(os_account(), "test"), "read", "web-1"))
    assert not access.allows(Request(Caller("stranger", "test"), "read", "web-1"))
    assert not access.allows(restarting(os_account()))


def test_the_rule_in_a_refusal_grants_the_request_without_a_restart(access, tmp_path):
    rule = yaml.safe_load(access.refusal(restarting("carol")).splitlines()[1])
    write_settings(tmp_path, access={"rules": rule})
    assert access.allows(restarting("carol"))
    assert not access.allows(restarting("carol", "worker-1"))


def test_a_broken_file_keeps_the_old_rules_and_says_so(access, tmp_path):
    (tmp_path / "config.yaml").write_text("access: {rulez: []}")
    assert access.allows(restarting("alice"))
    assert "Did you mean 'rules'" in access.problem
    assert "older ones apply" in access.refusal(restarting("carol"))


def test_a_shared_rules_file_is_followed_too(tmp_path):
    shared = tmp_path / "access.yaml"
    shared.write_text(yaml.safe_dump(RULES))
    access = Access(load_settings(write_settings(tmp_path, access={"file": "access.yaml"})))
    assert access.allows(restarting("alice"))
    shared.write_text("rules: []")
    assert not access.allows(restarting("alice"))


def test_a_name_in_both_files_has_the_members_of_both(tmp_path):
    (tmp_path / "access.yaml").write_text("{groups: {sre: [bob]}, people: {alice: [asmith]}}")
    own = RULES | {"file": "access.yaml", "people": {"alice": ["root"]}}
    access = Access(load_settings(write_settings(tmp_path, access=own)))
    assert access.current().people == {"alice": ("root", "asmith")}
    assert access.allows(restarting("alice"))
    assert access.allows(restarting("bob"))


def test_a_broken_shared_file_keeps_the_old_guards_until_it_is_repaired(access, tmp_path):
    shared = tmp_path / "access.yaml"
    shared.write_text("rulez: []")
    write_settings(tmp_path, access={"file": "access.yaml"}, services={"watch_seconds": 9})
    for _ in range(2):
        assert access.settings().services.watch_seconds == 3
        assert access.allows(restarting("alice"))
    shared.write_text("rules: []")
    assert access.settings().services.watch_seconds == 9
    assert not access.allows(restarting("alice"))

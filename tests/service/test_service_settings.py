from datetime import datetime
from itertools import combinations

import pytest

from ops_common.errors import UserError
from ops_common.settings import load_settings
from tests.support.program import run, write_settings


def services(tmp_path, text):
    path = tmp_path / "config.yaml"
    path.write_text(f"services: {text}")
    return load_settings(path).services


@pytest.mark.parametrize(
    ("window", "inside", "outside"),
    [
        (
            "start: 22:00, end: 06:00",
            ["03-02T22:00", "03-03T05:59"],
            ["03-03T06:00", "03-03T21:59"],
        ),
        ("start: Fri 16:00, end: monday 8:00", ["03-05T16:00", "03-07T12:00"], ["03-08T08:00"]),
        ("start: Sun 00:00, end: Sun 24:00", ["03-07T23:59"], ["03-08T00:00", "03-06T23:59"]),
        ("start: 2027-03-01, end: 2027-03-02", ["03-01T00:00", "03-02T23:59"], ["03-03T00:00"]),
        ("start: 2027-03-01 09:00, end: 2027-03-01T09:00:00Z", ["03-01T09:59"], ["03-01T10:00"]),
    ],
)
def test_a_freeze_holds_in_its_own_time_zone(tmp_path, window, inside, outside):
    [freeze] = services(tmp_path, f"{{freeze: [{{{window}, timezone: Europe/Berlin}}]}}").freeze
    for moment in inside + outside:
        assert freeze.covers(datetime.fromisoformat(f"2027-{moment}+01:00")) is (moment in inside)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("{freeze: [{start: soon, end: later}]}", "'soon' is not a time"),
        ("{freeze: [{start: 22, end: 6}]}", "'22' is not a time"),
        ("{freeze: [{start: Fri 16:00, end: '08:00'}]}", "the same form"),
        ("{freeze: [{start: 2027-03-02, end: 2027-03-01}]}", "end must come after start"),
        ("{freeze: [{start: 22:00, end: 23:00, timezone: Mars}]}", "timezone"),
        ("{units: {api: {health_url: 'localhost:80'}}}", "use http://"),
        ("{units: {api: {health_url: 'tcp://db'}}}", "tcp://HOST:PORT"),
        ("{units: {api: {second_aprover: true}}}", "Did you mean 'second_approver'"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, problem):
    with pytest.raises(UserError, match=problem):
        services(tmp_path, text)


def test_the_closest_entry_has_the_last_word_and_freezes_add_up(tmp_path):
    night = "freeze: [{start: 22:00, end: 06:00}]"
    settings = services(
        tmp_path,
        f"{{approval: outside, {night}, units: {{"
        f"db@main.service: {{watch_seconds: 9, {night}}}, "
        "db: {second_approver: true, watch_seconds: 1}, 'd*': {watch_seconds: 2}}}",
    )
    main = settings.for_unit(["db@main.service"])
    assert (main.approval, main.second_approver, main.watch_seconds) == ("outside", True, 9)
    assert len(main.freeze) == 2
    assert not settings.for_unit(["db2"]).second_approver


@pytest.mark.parametrize(
    ("closer", "farther"), list(combinations(["db@main", "db@m*", "db", "*"], 2))
)
def test_a_wider_entry_never_lifts_a_guard_by_coming_later(tmp_path, closer, farther):
    units = f"'{closer}': {{second_approver: true}}, '{farther}': {{second_approver: false}}"
    assert services(tmp_path, f"{{units: {{{units}}}}}").for_unit(["db@main"]).second_approver


def test_explain_shows_the_rule_that_decides(tmp_path):
    (tmp_path / "fleet.yaml").write_text("rules: [{who: 'group:ops', allow: approve}]")
    access = {
        "file": "fleet.yaml",
        "groups": {"sre": ["alice"]},
        "rules": [{"who": "sre", "allow": "read"}, {"who": "sre", "allow": "restart"}],
    }
    config = write_settings(tmp_path, access=access)
    explain = ("access", "explain", "--host=db-1", "alice")
    shown = run(*explain, "api", "--group=ops", config=config).stdout
    assert (
        f'restart: allowed\n  api: rule 2 in {config}: {{who: ["sre"], allow: ["restart"]}}'
        in shown
    )
    assert f"approve: allowed\n  api: rule 1 in {tmp_path}/fleet.yaml" in shown
    shown = run(*explain, "sshd", config=config).stdout
    assert "read: allowed" in shown
    assert "restart: denied, no rule grants it. sshd is vital" in shown
    assert "query" not in shown


def test_explain_shows_query_and_change_for_another_server(tmp_path):
    access = {"rules": [{"who": "alice", "allow": "query"}]}
    config = write_settings(tmp_path, access=access, other_servers={"grafana": {"command": "x"}})
    shown = run("access", "explain", "--host=db-1", "alice", "grafana", config=config).stdout
    assert "query: allowed" in shown
    assert "change: denied" in shown

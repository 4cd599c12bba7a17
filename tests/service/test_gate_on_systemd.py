"""What only systemd has: aliases, units that restart together, reloads, start limits, polkit."""

import pytest

from tests.service.stage import RULES, YES, RefusedError, answering
from tests.service.terminal import type_into
from tests.support.program import OPS_ASSISTANT, call, wait_until

POLKIT_RULE = """
polkit.addRule(function (action, subject) {
    if (action.id == "org.freedesktop.systemd1.manage-units" && subject.user == "daemon"
        && action.lookup("unit") == "api.service") return polkit.Result.YES;
});
"""


@pytest.fixture(scope="module")
def shared_stage(on_systemd):
    return on_systemd


def may_restart(*services):
    return [RULES[0], {"who": "alice", "allow": "restart", "services": list(services)}]


def as_account(name):
    return ("setpriv", f"--reuid={name}", f"--regid={name}", "--init-groups", OPS_ASSISTANT)


async def test_an_alias_gains_no_right_and_dodges_no_guard(desk, stage):
    stage.add("vault")
    (stage.host.root / "etc/systemd/system/worker-9.service").symlink_to("vault.service")
    stage.host.run("systemctl", "daemon-reload")
    stage.configure(rules=may_restart("worker-*"))
    with pytest.raises(RefusedError, match="alice may not restart vault"):
        await desk.ask(service="worker-9")
    stage.configure(units={"worker-9": {"second_approver": True}})
    for name in ("vault", "worker-9.service"):
        question = await desk.ask(service=name)
        assert (question.about["service"], "Approval" in question.lines) == ("vault", True)


@pytest.mark.parametrize("link", ["Requires", "Requisite", "BindsTo", "PartOf"])
async def test_rights_and_guards_cover_what_restarts_along(desk, stage, link):
    base, middle, top = (f"{link.lower()}-{level}" for level in range(3))
    stage.add(base, start=True)
    stage.add(middle, unit=f"{link}={base}.service\nAfter={base}.service", start=True)
    stage.add(top, unit=f"Requires={middle}.service", start=True)
    stage.add(f"{base}-fan", unit=f"Wants={base}.service", start=True)
    stage.add(f"{base}-idle", unit=f"{link}={base}.service")
    stage.configure(rules=may_restart(base, middle))
    with pytest.raises(RefusedError, match=f"{top} restarts along with {base}. alice may not"):
        await desk.ask(service=base)
    stage.configure(units={top: {"approval": "outside"}})
    pending = await desk.ask(service=base)
    assert f"Also restarts: {middle}, {top}\n" in pending["summary"]
    before = stage.pid(top), stage.pid(f"{base}-fan")
    assert (await desk.decide("alice", pending["operation_id"]))["outcome"] == "restarted"
    assert (stage.pid(top) != before[0], stage.pid(f"{base}-fan")) == (True, before[1])


async def test_a_unit_that_joins_after_the_summary_ends_the_question(desk, stage):
    stage.add("queue", start=True)
    question = await desk.ask(service="queue")
    stage.add("consumer", unit="Requires=queue.service", start=True)
    with pytest.raises(RefusedError, match="has come to affect consumer"):
        await question.answer()


async def test_rights_cover_what_a_start_would_stop(desk, stage):
    stage.add("helper", unit="Conflicts=web.service")
    stage.add("rival", unit="Wants=helper.service")
    assert (await desk.ask(service="rival")).lines["Also stops"] == "web"
    stage.configure(rules=may_restart("rival"))
    with pytest.raises(RefusedError, match="web stops along with rival"):
        await desk.ask(service="rival")


async def test_a_companion_that_does_not_come_back_makes_it_unhealthy(desk, stage):
    stage.add("cache", start=True)
    once = "ExecStartPre=/bin/mkdir /run/once\nExecStart=/bin/sleep 999"
    stage.add("fragile", once, unit="Requires=cache.service", start=True)
    stage.configure(ready_seconds=0.5)
    result = await desk.restart(service="cache")
    assert result["outcome"] == "unhealthy"
    assert "fragile, which restarts with it, is" in result["message"]


@pytest.mark.parametrize("name", ["ssh", "dbus", "systemd-journald", "ops-assistant-hub", "last"])
async def test_no_wildcard_reaches_a_vital_unit(desk, stage, name):
    if name not in ("dbus", "systemd-journald"):
        stage.add(name, unit="SuccessAction=reboot" if name == "last" else "")
    stage.configure(rules=may_restart("*", f"{name[:-1]}?"))
    with pytest.raises(RefusedError, match=f"{name} is vital to the host"):
        await desk.ask(service=name)
    stage.configure(rules=may_restart("*", name, "systemd-journal-flush"))
    assert f"Warning: {name} is vital" in (await desk.ask(service=name)).summary


async def test_the_unit_that_runs_the_server_is_vital_whatever_its_name(stage):
    in_unit = ("systemd-run", "--quiet", "--pipe", "--unit=mine", OPS_ASSISTANT)
    async with stage.client(program=in_unit) as client:
        result = await client.call_tool("restart_service", {"service": "mine"})
    assert "mine is vital" in result.content[0].text


async def test_only_a_service_that_can_be_restarted_is_asked_about(desk, stage):
    stage.add("hidden")
    stage.add("fixed", unit="RefuseManualStop=yes")
    (stage.host.root / "etc/systemd/system/gone.service").symlink_to("/dev/null")
    stage.host.run("systemctl", "daemon-reload")
    stage.configure(rules=may_restart("*", "basic.target"))
    for name, why in {
        "timers.target": "not a service",
        "fixed": "by hand",
        "gone": "masked",
    }.items():
        with pytest.raises(RefusedError, match=why):
            await desk.ask(service=name)


async def test_a_reload_goes_through_the_same_gate_and_keeps_the_process(desk, stage):
    stage.add(
        "proxy",
        f"ExecStart=/bin/sleep 999\nExecReload=/bin/mkdir {stage.inner}/reloaded",
        start=True,
    )
    with pytest.raises(RefusedError, match="rita may not restart proxy"):
        await desk.ask("rita", "proxy", action="reload")
    question, stale = [await desk.ask(service="proxy", action="reload") for _ in range(2)]
    assert question.summary.startswith("Reload proxy on web-1?")
    assert not (stage.folder / "reloaded").exists()
    result = await question.answer()
    assert (result["outcome"], result["new_pid"]) == ("reloaded", result["old_pid"])
    assert (stage.folder / "reloaded").exists()
    with pytest.raises(RefusedError, match="Since the summary"):
        await stale.answer()
    # A rolling restart carries a yes over to a new question with the same facts.
    assert stale.about["facts"] == question.about["facts"]
    assert (await desk.ask(service="proxy", action="reload")).about["facts"] != stale.about["facts"]
    assert (await desk.restart(service="proxy", action="reload"))["outcome"] == "failed"


async def test_a_start_limit_is_stated_and_reset(desk, stage):
    limit = "StartLimitBurst=2\nStartLimitIntervalSec=1h"
    script = f"test -e {stage.inner}/fixed && exec sleep 999"
    stage.add(
        "limited", f"Restart=always\nRestartSec=0\nExecStart=/bin/sh -c '{script}'", limit, True
    )
    wait_until(lambda: stage.host.show("limited", "ActiveState") == "failed")
    stage.flag("fixed")
    question = await desk.ask(service="limited")
    assert question.lines["Start limit"] == "hit at 2 starts; it will be reset first"
    assert (await question.answer())["outcome"] == "restarted"
    for _beyond_the_limit in range(2):
        assert (await desk.restart(service="limited"))["outcome"] == "restarted"


@pytest.mark.parametrize(
    ("name", "service", "outcome", "words"),
    [
        ("dead", "ExecStart=/bin/false", "unhealthy", "exited with status 1"),
        ("absent", "ExecStart=/no/such/program", "unhealthy", "executable is missing"),
        ("quitter", "ExecStart=/bin/true", "unhealthy", "but it"),
        ("loop", "Restart=always\nRestartSec=0\nExecStart=/bin/sleep 0.3", "unhealthy", "but it"),
        ("early", "ExecStartPre=/bin/false\nExecStart=/bin/sleep 9", "failed", "ExecStartPre"),
        ("job", "Type=oneshot\nExecStart=/bin/true", "restarted", "finished"),
    ],
)
async def test_a_finished_job_is_not_taken_for_a_healthy_service(
    desk, stage, name, service, outcome, words
):
    stage.add(name, service)
    stage.configure(watch_seconds=0.1 if outcome == "restarted" else 20)
    result = await desk.restart(service=name)
    stage.stop_by_hand(name)
    assert (result["outcome"], words in result["message"]) == (outcome, True), result["message"]


async def test_an_account_restarts_what_polkit_allows_and_learns_of_the_rest(stage):
    stage.host.write("/etc/polkit-1/rules.d/50-test.rules", POLKIT_RULE)
    stage.host.run("install", "-d", "--owner=daemon", "/var/lib/own")
    stage.configure(
        rules=[{"who": ["daemon", "root"], "allow": ["read", "restart", "approve"]}],
        state_dir="/var/lib/own",
    )
    stage.run("audit")
    async with stage.client(as_account("daemon"), elicitation_callback=answering(YES)) as client:
        assert (await call(client, "restart_service", service="api"))["outcome"] == "restarted"
        with stage.untouched():
            result = await call(client, "restart_service", service="web")
    assert result["outcome"] == "failed"
    assert "polkit does not let the account daemon restart web.service" in result["message"]


async def test_two_accounts_share_a_record_and_su_makes_no_second_person(stage):
    stage.host.run("install", "-d", "--mode=777", "/var/lib/shared")
    rules = [{"who": ["daemon", "bin", "root"], "allow": ["read", "restart", "approve"]}]
    stage.configure(rules=rules, state_dir="/var/lib/shared", second_approver=True)
    async with stage.client(as_account("daemon")) as client:
        pending = await call(client, "restart_service", service="api")

    def approve_as_root_after_login(uid):
        login = ("sh", "-c", f'echo {uid} >/proc/self/loginuid && exec "$@"', "-", OPS_ASSISTANT)
        return type_into(stage.command("approve", pending["operation_id"], program=login), "api")

    with stage.untouched():
        assert "counts as its requester" in approve_as_root_after_login(1)[1]
    assert approve_as_root_after_login(2)[0] == 0
    assert (
        "Intact"
        in stage.host.run(
            *as_account("bin"), "audit", "verify", f"--config={stage.inner}/config.yaml"
        ).stdout
    )


async def test_a_restart_of_the_bus_itself_is_followed_to_its_end(desk, stage):
    stage.configure(rules=may_restart("*", "dbus", "polkit"))
    stage.stop_by_hand("polkit")
    result = await desk.restart(service="dbus")
    assert (result["outcome"], result["new_pid"]) == ("restarted", stage.pid("dbus"))
    assert result["new_pid"] != result["old_pid"]


def test_explain_names_the_rule_for_each_unit_that_restarts_along(stage):
    stage.add("broker", start=True)
    stage.add("mailer", unit="PartOf=broker.service", start=True)
    stage.configure(rules=[*may_restart("broker"), {"who": "alice", "allow": "restart"}])
    shown = stage.run("access", "explain", "alice", "broker.service").stdout
    assert "restart: allowed\n  broker: rule 2 in " in shown
    assert "\n  mailer: rule 3 in " in shown
    assert "approve: denied" in shown


async def test_a_cooldown_counts_restarts_through_a_neighbour(desk, stage):
    stage.add("front", start=True)
    stage.add("delicate", unit="PartOf=front.service", start=True)
    stage.configure(units={"delicate": {"cooldown": {"after_restarts": 1, "within_seconds": 600}}})
    assert (await desk.restart(service="front"))["outcome"] == "restarted"
    for name in ("front", "delicate"):
        with pytest.raises(RefusedError, match="delicate is in a cooldown"):
            await desk.ask(service=name)


async def test_the_summary_names_what_a_restart_would_start(desk, stage):
    stage.add("migrate", f"Type=oneshot\nExecStart=/bin/touch {stage.inner}/migrated")
    stage.add("indexer")
    wants = "Wants=indexer.service migrate.service no-such.service"
    stage.add("shop", unit=f"{wants}\nAfter=migrate.service", start=True)
    (stage.folder / "migrated").unlink()
    question = await desk.ask(service="shop")
    assert question.lines["Also starts"] == "migrate"
    stage.stop_by_hand("indexer")
    with pytest.raises(RefusedError, match="has come to affect indexer"):
        await question.answer()
    question = await desk.ask(service="shop")
    assert question.lines["Also starts"] == "indexer, migrate"
    assert (await question.answer())["outcome"] == "restarted"
    assert stage.pid("indexer")
    assert (stage.folder / "migrated").exists()


async def test_rights_cover_what_a_companions_start_would_stop(desk, stage):
    stage.add("trunk", start=True)
    stage.add("usurper", unit="Conflicts=bygone.service")
    stage.add("branch", unit="PartOf=trunk.service\nWants=usurper.service", start=True)
    stage.add("bygone", start=True)
    assert (await desk.ask(service="trunk")).lines["Also stops"] == "bygone"
    await desk.restart(service="trunk")
    assert not stage.pid("bygone")


async def test_a_yes_to_restart_a_companion_is_no_yes_to_stop_it(desk, stage):
    stage.add("lead", start=True)
    stage.add("mate", unit="PartOf=lead.service", start=True)
    question = await desk.ask(service="lead")
    stage.add("mate", unit="Conflicts=lead.service")
    with pytest.raises(RefusedError, match="has come to affect mate"):
        await question.answer()


async def test_a_yes_does_not_undo_a_stop_that_waits_its_turn(desk, stage):
    stage.add("ledger", start=True)
    slow = "ExecStart=/bin/sleep 999\nExecStop=/bin/sleep 60"
    stage.add("teller", slow, unit="Requires=ledger.service\nAfter=ledger.service", start=True)
    question = await desk.ask(service="ledger")
    stage.host.run("systemctl", "stop", "--no-block", "ledger")
    with pytest.raises(RefusedError, match="ledger was restarted, reloaded or stopped"):
        await question.answer()


@pytest.mark.parametrize("asked", ["fleeting", "anchor"])
async def test_a_unit_that_vanishes_leaves_no_operation_open(desk, stage, asked):
    stage.add("anchor", start=True)
    stage.host.run(
        *("systemd-run", "--collect", "--unit=fleeting", "--property=PartOf=anchor.service"),
        *("sh", "-c", f"mkdir /run/only-once-{asked} && exec sleep 999"),
    )
    stage.configure(watch_seconds=1, ready_seconds=1)
    assert (await desk.restart(service=asked))["outcome"] == "unhealthy"
    assert (await desk.restart(service="anchor"))["outcome"] == "restarted"

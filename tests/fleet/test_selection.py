"""Which hosts an argument, or a question, names."""

import pytest

from ops_assistant.agent.tools import data_in
from ops_assistant.fleet.hosts import Host
from ops_assistant.fleet.inventory import list_hosts
from ops_assistant.fleet.selection import address
from ops_assistant.planners.builtin.commands import Order
from ops_assistant.planners.builtin.places import known_hosts
from ops_assistant.planners.builtin.routing import possible_hosts, route
from ops_common.errors import UserError

LABELS = {
    "web-10": {"role": "api", "env": "prod"},
    "web-2": {"role": "api", "env": "staging"},
    "db-1.example.com": {"role": "db", "env": "prod"},
    "Zeus": {},
}
HOSTS = {name: Host(name, labels, [], None) for name, labels in LABELS.items()}


@pytest.mark.parametrize(
    ("wanted", "names"),
    [
        ("web-*", ["web-2", "web-10"]),
        ("web-10, web-2,web-10", ["web-10", "web-2"]),
        (["zeus", "db-*"], ["Zeus", "db-1.example.com"]),
        ("role=api,env=prod", ["web-10"]),
        ("env=prod,env=staging,web-*", ["web-2", "web-10"]),
        ("all,!env=*", ["Zeus"]),
        ("!web-*,!Zeus", ["db-1.example.com"]),
    ],
)
def test_hosts_are_chosen_by_name_glob_and_label(wanted, names):
    chosen, rest = address(HOSTS, {"hosts": wanted, "limit": 1})
    assert ([host.name for host in chosen], rest) == (names, {"limit": 1})


@pytest.mark.parametrize(
    "wanted",
    ["web-2,web-3", "!wbe-2", "role=cache", "role=db,web-*", ",", "!", 7, [1], "x" * 30_000],
)
def test_a_term_that_fits_no_host_is_an_error(wanted):
    with pytest.raises(UserError, match=r"No host|Give hosts"):
        address(HOSTS, {"hosts": wanted})


def routed(question):
    words = " ".join(possible_hosts(question))
    known = known_hosts(data_in(list_hosts(list(HOSTS.values()), {"words": words})))
    return route(question, ["api"], known)


@pytest.mark.parametrize(
    ("question", "order"),
    [
        ("why is api failing?", Order("why", "api")),
        ("why is api failing on web-2?", Order("why", "api", hosts="web-2")),
        ("why is zeus slow?", Order("why", hosts="Zeus")),
        ("what's wrong with db-1", Order("why", hosts="db-1.example.com")),
        ("which host is broken?", Order("why")),
        ("is api up on web-2 and web-10?", Order("status", "api", hosts="web-2,web-10")),
        ("errors in api", Order("errors", "api")),
        ("errors in prod in the last 5 minutes", Order("errors", minutes=5, hosts="env=prod")),
        ("disk on the db servers", Order("disk", hosts="role=db")),
        ("how are the api hosts?", Order("status", hosts="role=api")),
        ("cpu on all hosts except web-2", Order("cpu", hosts="!web-2")),
        ("why does api crash on startup?", Order("why", "api")),
        ("is the disk full on sda1?", Order("disk")),
        ("memory on web-7", Order("memory", hosts="web-7")),
        ("which host is different?", Order("status")),
        ("list the hosts", Order("hosts")),
        ("search for timeout on web-*", Order("search", text="timeout", hosts="web-*")),
        ("search for 'web-2' in the logs", Order("search", text="web-2")),
        ("web-2 上的 api 为什么挂了", Order("why", "api", hosts="web-2")),
        ("所有主机的磁盘", Order("disk", hosts="*")),
        ("/why on web-2", Order("why", hosts="web-2")),
        (
            "/errors api 30m on role=api, env=prod",
            Order("errors", "api", 30, hosts="role=api,env=prod"),
        ),
        ("/search timeout on connect", Order("search", text="timeout on connect")),
        ("/search timeout on zeus", Order("search", text="timeout", hosts="Zeus")),
        ("/search 'lost on web-2'", Order("search", text="lost on web-2")),
        ("/restart api hangs on web-2", Order("restart", "api", text="hangs on web-2")),
        (
            "/restart api on web-* 2 at a time new key",
            Order("restart", "api", None, "new key", "web-*", 2),
        ),
        (
            "restart api on web-2 because zeus moved",
            Order("restart", "api", None, "zeus moved", "web-2"),
        ),
        ("restart api because it hangs on zeus", Order("restart", "api", text="it hangs on zeus")),
        (
            "do a rolling restart of api on all hosts, two at a time",
            Order("restart", "api", hosts="*", batch_size=2),
        ),
        ("restart api on prod except web-10", Order("restart", "api", hosts="env=prod,!web-10")),
        ("重启 web-2 上的 api", Order("restart", "api", hosts="web-2")),
        ("在所有主机上滚动重启 api，每次 2 台", Order("restart", "api", hosts="*", batch_size=2)),
    ],
)
def test_a_question_names_its_hosts(question, order):
    assert routed(question) == [order]


@pytest.mark.parametrize(
    "question",
    [
        "don't restart api on web-2",
        "why did api restart on all hosts?",
        "restart api on web-2?",
        "restart api on monday",
        "restart api on web-2 tomorrow",
        "restart api except on web-2",
        "restart api not on web-2",
        "restart all hosts",
    ],
)
def test_a_restart_on_hosts_is_never_guessed(question):
    assert "restart" not in [order.command for order in routed(question)]


@pytest.mark.parametrize(
    "hosts",
    [
        "web-* except web-2",
        "web-* !web-2",
        "web-* but not zeus",
        "all hosts in staging",
        "web-* env=staging",
        "role=api 2 at a time except web-2",
        "web-* new key, skip web-2",
        "web-* 除了 web-2",
    ],
)
def test_words_that_leave_hosts_out_never_pass_for_a_reason(hosts):
    with pytest.raises(UserError, match="Write the hosts as one list"):
        routed(f"/restart api on {hosts}")


@pytest.mark.parametrize(
    ("words", "hosts", "reason"),
    [
        ("all hosts", "all", None),
        ("web-*,!web-2 new key", "web-*,!web-2", "new key"),
        ("web-* because only web-2 works", "web-*", "because only web-2 works"),
        ("web-2 not answering", "web-2", "not answering"),
    ],
)
def test_a_reason_may_follow_the_hosts(words, hosts, reason):
    assert routed(f"/restart api on {words}") == [Order("restart", "api", None, reason, hosts)]

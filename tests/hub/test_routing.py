import pytest
from hypothesis import given
from hypothesis import strategies as st

from ops_assistant.planners.builtin.commands import Order
from ops_assistant.planners.builtin.routing import may_name_a_service, route
from ops_common.errors import UserError

KNOWN = ["api", "checkout", "memory-cache", "getty@tty1.service", "cron"]


@pytest.mark.parametrize(
    ("question", "order"),
    [
        ("how is this host?", Order("status")),
        ("How's the server doing", Order("status")),
        ("is api healthy?", Order("why", "api")),
        ("is api ok?", Order("status", "api")),
        ("is memory-cache running", Order("status", "memory-cache")),
        ("服务器状态怎么样", Order("status")),
        ("any errors in the last 10 minutes?", Order("errors", minutes=10)),
        ("any errors lately?", Order("errors")),
        ("show api errors from the past two hours", Order("errors", "api", 120)),
        ("exceptions in checkout in the last hour", Order("errors", "checkout", 60)),
        ("errors in the last half hour", Order("errors", minutes=30)),
        ("帮我查一下最近有没有错误日志", Order("errors")),
        ("api最近十五分钟有报错吗", Order("errors", "api", 15)),
        ("最近2个小时的异常", Order("errors", minutes=120)),
        ("why is api failing?", Order("why", "api")),
        ("why is ngnix failing?", Order("why", "ngnix")),
        ("What is wrong with the checkout service?", Order("why", "checkout")),
        ("what's wrong with getty@tty1.service?", Order("why", "getty@tty1.service")),
        ("what is wrong with this host?", Order("why")),
        ("why is everything so slow", Order("why")),
        ("checkout keeps throwing 502s, any idea?", Order("why", "checkout")),
        ("api 为什么挂了", Order("why", "api")),
        ("how much disk space is left?", Order("disk")),
        ("what's filling up /var", Order("disk")),
        ("any timeouts in the api logs in the last hour?", Order("search", "api", 60, "timeout")),
        ("any errors in the api logs?", Order("errors", "api")),
        ("内存还够吗", Order("memory")),
        ("what is using the cpu", Order("cpu")),
        ("which services are running?", Order("services")),
        ("search for timeout", Order("search", text="timeout")),
        ("search the logs for connection refused", Order("search", text="connection refused")),
        ("grep 'disk full' in api, last 2h", Order("search", "api", 120, "disk full")),
        ("find OOM in the logs", Order("search", text="OOM")),
        ("搜索包含timeout的日志", Order("search", text="timeout")),
        ("restart api", Order("restart", "api")),
        ("Could you please restart the api service?", Order("restart", "api")),
        ("restart api because it hangs", Order("restart", "api", text="it hangs")),
        ("帮我重启一下 api", Order("restart", "api")),
        ("把api服务重启一下", Order("restart", "api")),
        ("/errors api 30m", Order("errors", "api", 30)),
        ("/errors 2h", Order("errors", minutes=120)),
        ("/errors k3s", Order("errors", "k3s")),
        ("/search took 30s", Order("search", text="took 30s")),
        ("/restart api pool is stuck", Order("restart", "api", text="pool is stuck")),
        ("/WHY api", Order("why", "api")),
    ],
)
def test_a_question_becomes_an_order(question, order):
    assert route(question, KNOWN if may_name_a_service(question) else ()) == [order]


def test_a_question_gets_each_of_its_topics():
    assert route("cpu and memory?") == [Order("cpu"), Order("memory")]


@pytest.mark.parametrize(
    "question",
    [
        "why did api restart?",
        "don't restart api",
        "do not restart api",
        "should I restart api?",
        "restart api?",
        "how do I restart api",
        "restart api if it is down",
        "restart api and worker",
        "restart api tomorrow",
        "restart it",
        "bounce api",
        "api 要不要重启",
        "restart everything",
        "restart the server",
        "search for restart api",
        "the log says: restart api",
        "不要重启 api",
        "api 为什么重启了",
        "重启 api 吗？",
    ],
)
def test_a_restart_is_never_guessed(question):
    assert "restart" not in [order.command for order in route(question, KNOWN)]


@pytest.mark.parametrize("text", ["/restart", "/search", "/disk now", "/why a b", "/reboot"])
def test_a_malformed_command_says_how_to_use_it(text):
    with pytest.raises(UserError, match=r"like this|/help"):
        route(text)


@pytest.mark.parametrize("question", ["why is api failing?", "how is this host?", "restart api"])
def test_common_questions_need_no_list_of_services(question):
    assert not may_name_a_service(question)


@given(
    st.lists(st.sampled_from(["十", "两", "半", "分钟", "last", "5", "h", " ", "'", "search", "İ"]))
)
def test_any_words_can_be_routed(words):
    assert all(order.minutes != 0 for order in route("".join(words)))

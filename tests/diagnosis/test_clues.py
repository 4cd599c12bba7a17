"""Messages as programs in several languages word them. Labels are model-made."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ops_common.clues.output import Output
from ops_common.clues.startup import got_going

ENDINGS = [
    ("listen tcp :8080: bind: address already in use", "port_in_use", "8080"),
    ("Error: listen EADDRINUSE: address already in use :::3000", "port_in_use", "3000"),
    ("[emerg] 7#7: bind() to 0.0.0.0:80 failed (98: Unknown error)", "port_in_use", "80"),
    ("Web server failed to start. Port 8443 was already in use.", "port_in_use", "8443"),
    ("Error: listen EACCES: permission denied 0.0.0.0:80", "privileged_port", "80"),
    (
        "listen tcp 10.9.9.9:80: bind: cannot assign requested address",
        "address_unavailable",
        "10.9.9.9:80",
    ),
    ("write /data/wal/0001: no space left on device", "no_space", "/data/wal/0001"),
    ("Error: Speicher voll (os error 28)", "no_space", None),
    ("Error: ENOSPC: System limit for number of file watchers reached", "watch_limit", None),
    ("OSError: [Errno 122] Disk quota exceeded: '/home/a/b'", "disk_quota", "/home/a/b"),
    (
        "java.io.FileNotFoundException: /var/log/a.log (Permission denied)",
        "permission_denied",
        "/var/log/a.log",
    ),
    ("open /etc/app/app.yaml: no such file or directory", "missing_file", "/etc/app/app.yaml"),
    (
        "IsADirectoryError: [Errno 21] Is a directory: '/etc/app.conf'",
        "unusable_file",
        "/etc/app.conf",
    ),
    ("accept tcp [::]:80: accept4: too many open files", "out_of_descriptors", None),
    ("java.lang.OutOfMemoryError: unable to create native thread", "task_limit", None),
    ("FATAL ERROR: Reached heap limit - JavaScript heap out of memory", "out_of_memory", None),
    (
        "app: error while loading shared libraries: libssl.so.1.1: cannot open shared object file",
        "missing_library",
        "libssl.so.1.1",
    ),
    ("Error: Cannot find module 'express'", "missing_module", "express"),
    ("/usr/bin/env: 'ruby': No such file or directory", "missing_command", "ruby"),
    ("dial tcp: lookup db.internal on 10.0.0.2:53: no such host", "dns_failure", "db.internal"),
    ("Error: getaddrinfo ENOTFOUND cache.prod", "dns_failure", "cache.prod"),
    ("dial tcp 10.0.0.5:6379: connect: connection refused", "upstream_refused", "10.0.0.5:6379"),
    (
        'connection to server at "db" (10.0.0.5), port 5432 failed: Connection refused',
        "upstream_refused",
        "db:5432",
    ),
    (
        "connect() to unix:/run/php.sock failed (2: No such file or directory)",
        "upstream_refused",
        "/run/php.sock",
    ),
    ("read tcp 10.0.0.1:4711->10.0.0.2:9200: i/o timeout", "upstream_timeout", "10.0.0.2:9200"),
    ("x509: certificate has expired or is not yet valid", "certificate_expired", None),
    ("x509: certificate signed by unknown authority", "certificate_rejected", None),
    ('FATAL: password authentication failed for user "shop"', "login_refused", None),
    ("sqlite3.OperationalError: database is locked", "locked", None),
    ("sqlite3.DatabaseError: database disk image is malformed", "corrupt_data", None),
    ("start.sh: line 3: API_KEY: unbound variable", "missing_setting", "API_KEY"),
    ("flag provided but not defined: -prot", "bad_arguments", None),
    (
        "error loading /etc/a.yml: yaml: line 3: did not find expected key",
        "bad_settings",
        "/etc/a.yml",
    ),
    ("panic: runtime error: index out of range [3] with length 2", "program_error", None),
    ("Caused by: java.net.UnknownHostException: orders-db", "dns_failure", "orders-db"),
    ("    1: Read-only file system (os error 30)", "read_only", None),
    ("[ERROR] Connection in use: ('0.0.0.0', 8000)", "port_in_use", "8000"),
    ('{"level":50,"err":{"code":"EADDRINUSE","port":7401}}', "port_in_use", "7401"),
    ("\tjava.lang.UnsupportedClassVersionError: a/B", "wrong_version", None),
    ("An error occurred: The provided token has expired.", "login_refused", None),
    ("upstream https://pay.example/v1: 503 Service Unavailable", "upstream_error", "pay.example"),
    ("run.sh: line 2: $'\\r': command not found", "line_endings", None),
    (
        "[a.cfg:38] Cannot assign requested address [10.0.0.5:80]",
        "address_unavailable",
        "10.0.0.5:80",
    ),
    ("open(/tmp/s) failed: No space left on device in /a/b.php on line 1", "no_space", "/tmp/s"),
    ("max file descriptors [4096] is too low", "limit_too_low", None),
    ("environment variable PORT is not set", "missing_setting", "PORT"),
    ("Missing privilege separation directory: /run/sshd", "missing_file", "/run/sshd"),
]
REFUSED = "ERROR connect to 127.0.0.1:5432: Connection refused"


@pytest.mark.parametrize(("line", "cause", "culprit"), ENDINGS)
def test_last_words_name_the_cause_and_the_culprit(line, cause, culprit):
    finding = Output("api", ["INFO starting", line, "INFO shutting down"]).finding("failed")
    assert (finding.cause, finding.culprit, finding.evidence) == (cause, culprit, [line])


def test_a_line_number_in_a_stack_trace_is_not_the_port():
    lines = ['  File "/srv/a.py", line 80, in main', "    at run (/srv/a.js:443:5)"]
    output = Output("api", [*lines, "OSError: [Errno 98] Address already in use"], ports=[9000])
    assert output.finding("failed").culprit == "9000"


def test_an_error_that_the_program_got_past_is_not_why_it_ended():
    output = Output("api", [REFUSED, "INFO connected", "FATAL licence server says no"])
    assert output.finding("failed") is None
    assert output.last_error() == "licence server says no"


@pytest.mark.parametrize(
    ("lines", "culprit"),
    [
        (["vm.max_map_count is too low", "ERROR died, check the logs at /a"], "vm.max_map_count"),
        (["Licence in /etc/a.lic ran out", "Bye."], "/etc/a.lic"),
        (['error: bucket "assets" is gone', "Worker failed to boot."], "assets"),
        (["database at db1:5432 did not become ready"], "db1:5432"),
        (["错误：/etc/a.conf 格式不正确", "程序退出"], "/etc/a.conf"),
        (["Error: Vault is sealed", "exit status 2"], None),
        (["loading /etc/a.conf"], None),
    ],
)
def test_an_unknown_wording_yields_its_decisive_line_and_culprit(lines, culprit):
    finding = Output("api", lines).unrecognised("failed", "it exited")
    assert (finding.culprit, finding.evidence) == (culprit, lines[:1])
    assert ("unknown cause" in finding.summary) == (culprit is None)


@pytest.mark.parametrize(
    ("kind", "lines", "seconds", "expected"),
    [
        ("simple", ["Started api.service.", "loading the index"], 40, False),
        ("simple", ["waiting for db to be ready", "    app.ready()"], 40, False),
        ("simple", ["listening on :80"], 40, True),
        ("simple", ["listening on :80"], 1, False),
        ("notify", ["Started api.service."], 40, True),
        ("simple", [], 3600, True),
        ("oneshot", ["processed 7 rows"], 3600, False),
    ],
)
def test_a_slow_start_is_not_taken_for_a_run(kind, lines, seconds, expected):
    assert got_going("api", kind, lines, seconds) == expected


@pytest.mark.parametrize(
    ("condition", "at_work", "helps"),
    [
        ("failed", True, True),
        ("failed", False, False),
        ("looping", True, False),
        ("unwell", True, False),
    ],
)
def test_a_restart_helps_after_a_bug_only_if_it_ended_a_working_run(condition, at_work, helps):
    finding = Output("api", ["IndexError: out of range"]).finding(condition, got_going=at_work)
    assert finding.restart_helps == helps


def test_an_error_is_not_outlived_by_its_own_explanation():
    lines = ["You must install Java 21", *(f"Step {n}: see the manual" for n in range(8))]
    assert Output("api", lines).finding("failed").cause == "wrong_version"


def test_a_running_service_can_have_two_faults():
    output = Output("api", [REFUSED, "ERROR write /a/b: No space left on device"] * 3)
    assert output.finding("up").culprit == "/a/b"
    assert output.second_fault("up").culprit == "127.0.0.1:5432"


def test_a_line_that_quotes_a_reply_is_quoted_whole():
    lines = ['ERROR GET /a: HTTP 418 {"error":"teapot"}'] * 3
    assert "HTTP 418" in Output("api", lines).finding("up").summary


def test_repeated_warnings_explain_giving_up():
    lines = [REFUSED.replace("ERROR", "WARN")] * 2 + ["FATAL giving up"]
    assert Output("api", lines).finding("failed").cause == "upstream_refused"


@pytest.mark.parametrize(
    ("lines", "severity"),
    [
        ([REFUSED, "GET / ok", REFUSED, "GET / ok"], "warning"),
        ([REFUSED, REFUSED, "connected"], None),
        ([REFUSED], "info"),
        (["ERROR job 1 exploded", "ERROR job 2 exploded", "ERROR job 3 exploded"], "warning"),
        (["INFO disk full alerts are on", "DEBUG ECONNREFUSED is retried"], None),
    ],
)
def test_a_running_service_is_judged_by_errors_that_go_on(lines, severity):
    finding = Output("api", lines).finding("up")
    assert (finding and finding.severity) == severity


def test_a_known_error_at_level_info_explains_an_exit():
    lines = ["INFO could not write /var/lib/x: Read-only file system", "INFO exiting"]
    assert Output("api", lines).finding("failed").culprit == "/var/lib/x"


LEADS = st.text() | st.sampled_from(["INFO ", "DEBUG ", "WARN ", "FATAL ", "  "])


@given(st.lists(st.tuples(LEADS, st.sampled_from([it[0] for it in ENDINGS])).map("".join)))
def test_any_output_gives_a_short_summary_or_none(lines):
    for condition in ("up", "unwell", "failed"):
        finding = Output("api", lines).finding(condition)
        assert finding is None or len(finding.summary) <= 240
    assert len(Output("api", lines).unrecognised("failed", "it exited").summary) <= 240


@pytest.mark.parametrize("unit", ["a.", "/a", "a-", "1", " ", "A_", "error config "])
@pytest.mark.timeout(20)
def test_long_repetitive_lines_do_not_stall_it(unit):
    lines = [f"{line} {number} {unit * 5000}" for number, (line, *_) in enumerate(ENDINGS)]
    output = Output("api", lines)
    assert output.finding("failed")
    assert output.unrecognised("failed", "it exited")

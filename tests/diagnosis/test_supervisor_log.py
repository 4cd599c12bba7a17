from ops_service_mgmt.managers.supervisor_log import recent_crashes


def log(*events):
    return "".join(f"2027-01-02 03:00:{second:02},000 INFO {text}\n" for second, text in events)


SPAWNED = "spawned: 'api' with pid 7"
LOOP = [
    (0, SPAWNED),
    (2, "exited: api (exit status 3; not expected)"),
    (3, SPAWNED),
    (4, "exited: api-2 (exit status 1; not expected)"),
    (8, "exited: api (terminated by SIGSEGV (core dumped); not expected)"),
]


def test_each_crash_has_its_ending_and_its_run_time():
    crashes = recent_crashes(log(*LOOP, (9, SPAWNED)), "api")
    endings = [(it.exit.status, it.exit.signal, it.run_seconds) for it in crashes]
    assert endings == [(3, None, 2), (None, "SIGSEGV", 5)]


def test_a_start_by_hand_forgets_earlier_crashes():
    assert recent_crashes(log(*LOOP, (50, SPAWNED)), "api") == []
    stopped = (10, "stopped: api (terminated by SIGTERM)")
    assert recent_crashes(log(*LOOP, (9, SPAWNED), stopped, (11, SPAWNED)), "api") == []

import threading

from ops_status import contents
from ops_status.mounts import read_mounts
from ops_status.survey import Survey


def test_a_caller_that_joins_a_walk_learns_of_its_gaps(monkeypatch):
    both_wait, root = threading.Event(), next(it for it in read_mounts() if it.point == b"/")
    monkeypatch.setattr(contents, "read_mounts", lambda: both_wait.wait() and read_mounts())
    surveys = Survey(), Survey()
    results = [contents.start_examining(survey, root, {}, seconds=1e-9) for survey in surveys]
    both_wait.set()
    assert results[0]() is results[1]()
    for survey in surveys:
        assert [(it.what, it.reason) for it in survey.coverage.gaps] == [
            ("contents of /", "timeout")
        ]

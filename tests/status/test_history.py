import time

import pytest

from ops_common.errors import UserError
from ops_status.history import KEPT_MINUTES, History
from ops_status.survey import Survey
from tests.support.program import call


def history_of(file, value):
    return History(lambda: file, lambda: [("memory", "used", value)])


def now():
    return int(time.time() // 60)


@pytest.mark.parametrize("metric", ["cpu", "disk", "process_memory"])
async def test_a_fresh_server_has_this_minute_and_says_what_it_lacks(status, metric):
    history = await call(status, "get_metric_history", metric=metric, minutes=30)
    assert history["series"][0]["points"][-1]["time"].endswith(":00Z")
    assert history["coverage"]["gaps"][0]["reason"] == "partial"


def test_a_day_is_thinned_without_losing_its_peak(tmp_path):
    file, start = tmp_path / "history.db", now()
    for age in range(KEPT_MINUTES - 5, 0, -5):
        history_of(file, 99 if age == 600 else 10).record(start - age)
    (series,) = history_of(file, 10).read(Survey(), "memory", KEPT_MINUTES).series
    assert len(series.points) == 60
    (spike,) = [point for point in series.points if point.peak == 99]
    assert 0 <= (start - 600) * 60 - spike.time.timestamp() < 24 * 60


def test_old_minutes_are_dropped(tmp_path):
    file = tmp_path / "history.db"
    history = History(lambda: file, lambda: [("disk", f"/mnt/{n}", n) for n in range(50)])
    history.record(0)
    size = file.stat().st_size
    for day in range(1, 30):
        history.record(day * KEPT_MINUTES)
    assert file.stat().st_size <= 2 * size


def test_two_servers_on_one_folder_record_a_minute_once(tmp_path):
    file, minute = tmp_path / "history.db", now() - 1
    history_of(file, 1).record(minute)
    history_of(file, 2).record(minute)
    (series,) = history_of(file, 3).read(Survey(), "memory", 5).series
    assert [point.value for point in series.points] == [1, 3]


def test_a_damaged_file_is_explained(tmp_path):
    (file := tmp_path / "history.db").write_text("not a database, and longer than its header" * 9)
    with pytest.raises(UserError, match="if it is damaged, delete it"):
        history_of(file, 1).read(Survey(), "memory", 5)

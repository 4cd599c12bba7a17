import pytest
from hypothesis import settings

from tests.support.postgres import Postgres, postgres_programs
from tests.support.systemd_host import SystemdHost, why_unavailable

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="Count a skipped test as failed.")
    parser.addoption("--update-schemas", action="store_true", help="Save the tools as they are.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--forbid-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def systemd_host(tmp_path_factory):
    if reason := why_unavailable():
        pytest.skip(reason)
    with SystemdHost(tmp_path_factory.mktemp("host")) as host:
        yield host


@pytest.fixture(scope="session")
def postgres():
    if postgres_programs() is None:
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/hub.db"
    return request.getfixturevalue("postgres").new_database()

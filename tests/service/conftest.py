import pytest

from tests.service.stage import SystemdStage, supervisor_stage


@pytest.fixture(scope="module")
def on_supervisord(tmp_path_factory):
    with supervisor_stage(tmp_path_factory.mktemp("stage")) as stage:
        yield stage


@pytest.fixture(scope="module")
def on_systemd(systemd_host):
    return SystemdStage(systemd_host)


@pytest.fixture(scope="module", params=["on_supervisord", "on_systemd"])
def shared_stage(request):
    """A module that needs only one manager overrides this."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
async def shared_desk(shared_stage):
    async with shared_stage.desk() as desk:
        yield desk


@pytest.fixture
def stage(shared_stage):
    shared_stage.reset()
    return shared_stage


@pytest.fixture
def desk(stage, shared_desk):
    return shared_desk

import pytest
import yaml

from tests.support.chat import fresh
from tests.support.hub import TEAM, RunningHub
from tests.support.mattermost import MattermostStandIn
from tests.support.scripted_model import ScriptedModel
from tests.support.slack import APP_TOKEN, SlackStandIn

RULES = [
    *TEAM["rules"],
    {"who": ["monitor", "storm", "grafana"], "allow": ["read"]},
    {"who": ["wes"], "allow": ["read"], "services": ["web"]},
]


@pytest.fixture(scope="module")
def _model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture(scope="module")
def _stage(tmp_path_factory, _model):
    """One hub on both platforms, by both of Slack's transports. `worker` needs a second person."""
    with SlackStandIn() as slack, MattermostStandIn() as mattermost:
        alerts = {"alerts_channel": "Calerts"}
        hub = RunningHub(
            tmp_path_factory.mktemp("channels"),
            access={"rules": RULES},
            model=_model.settings,
            slack=slack.settings | alerts | {"app_token": APP_TOKEN},
            mattermost=mattermost.settings | alerts,
            alerts={"max_investigations": 4},
        )
        slack.hub = mattermost.hub = hub
        with hub:
            path = hub.folder / "state/demo/config.yaml"
            settings = yaml.safe_load(path.read_text())
            settings["services"]["units"]["worker"]["second_approver"] = True
            path.write_text(yaml.safe_dump(settings))
            yield hub, slack, mattermost


@pytest.fixture
def model(_model):
    _model.script()
    return _model


@pytest.fixture
def hub(_stage):
    hub, slack, mattermost = _stage
    slack.socket_mode = False
    logged = len(hub.output)
    yield hub
    broken, slack.violations, mattermost.violations = (
        slack.violations + mattermost.violations,
        [],
        [],
    )
    assert not broken
    assert "job failed" not in hub.output[logged:]


@pytest.fixture
def slack(_stage, hub):
    return _stage[1]


@pytest.fixture
def mattermost(_stage, hub):
    return _stage[2]


@pytest.fixture(params=["slack", "socket-mode", "mattermost"])
def chat(request, slack, mattermost):
    slack.socket_mode = request.param == "socket-mode"
    return mattermost if request.param == "mattermost" else slack


@pytest.fixture
def channel():
    return fresh("C")

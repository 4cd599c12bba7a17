import json
import os
import shlex

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from ops_assistant.cli.connect import connect
from ops_assistant.ide import jsonc
from ops_common.errors import UserError
from tests.support.program import OPS_ASSISTANT, call, run, write_settings

URL = "https://ops.example/mcp"
COMMENTED = """\ufeff// Mine.
{
\t"inputs": [ /* keys */ {"id": "github"}, ],
\t"servers": {
\t\t// "ops-assistant": {"command": "old"},
\t\t"github": {"url": "https://example.com//mcp", "note": "ä \\" /* , } */"}, // work
\t},
}
""".replace("\n", "\r\n")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home, with programs that `connect` looks for but never runs."""
    for program in ("ssh", "npx"):
        (tmp_path / program).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("OPS_ASSISTANT_TOKEN", raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def printed(*arguments):
    result = CliRunner().invoke(connect, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout and json.loads(result.stdout)


async def test_the_printed_command_works_from_any_folder(home):
    write_settings(home)
    done = run("connect", "cursor", "status", config="config.yaml", check=True)
    entry = json.loads(done.stdout)["mcpServers"]["ops-assistant"]
    assert entry["command"] == OPS_ASSISTANT
    async with Client(StdioServerParameters(**entry, cwd="/")) as client:
        assert (await call(client, "get_memory_info"))["total_bytes"] > 0
    assert not (home / ".cursor").exists()


def test_over_ssh_each_word_survives_the_far_shell(home):
    settings = printed("claude-code", "--ssh=sre@db-1.example", "--config=/etc/my ops/$x.yaml")
    entry = settings["mcpServers"]["ops-db-1-example"]
    assert (entry["type"], entry["command"]) == ("stdio", str(home / "ssh"))
    assert entry["args"][:-1] == ["-T", "-o", "BatchMode=yes", "sre@db-1.example"]
    assert shlex.split(entry["args"][-1]) == [
        *("ops-assistant", "mcp", "status", "logs", "service", "--config", "/etc/my ops/$x.yaml")
    ]


@pytest.mark.parametrize(
    ("client", "key", "kind", "token"),
    [
        ("cursor", "mcpServers", {}, "${env:OPS_ASSISTANT_TOKEN}"),
        ("claude-code", "mcpServers", {"type": "http"}, "${OPS_ASSISTANT_TOKEN}"),
        ("vscode", "servers", {"type": "http"}, "${input:ops-assistant-token}"),
    ],
)
def test_by_url_the_token_stays_out_of_the_file(client, key, kind, token):
    entry = kind | {"url": URL}
    headers = {"headers": {"Authorization": f"Bearer {token}"}}
    assert printed(client, "--url", URL)[key] == {"ops-assistant": entry | headers}
    assert printed(client, "--url", URL, "--openid") == {key: {"ops-assistant": entry}}


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["cursor", "--url=http://ops.example/mcp"], "Use an https:// address"),
        (["cursor", "--ssh=-v"], "is not a host"),
        (["cursor", "--config=missing.yaml"], "Cannot read"),
        (["claude-desktop", "--url", URL], "Set OPS_ASSISTANT_TOKEN"),
    ],
)
def test_bad_input_is_explained(arguments, advice):
    with pytest.raises(UserError, match=advice):
        printed(*arguments)


@pytest.mark.parametrize(
    ("client", "file"),
    [
        ("cursor", ".cursor/mcp.json"),
        ("claude-desktop", ".config/Claude/claude_desktop_config.json"),
        ("claude-code", ".claude.json"),
        ("vscode", ".vscode/mcp.json"),
    ],
)
def test_write_makes_a_private_file(home, client, file):
    printed(client, "--write")
    assert json.loads((home / file).read_text()) == printed(client)
    assert (home / file).stat().st_mode & 0o777 == 0o600


def test_write_keeps_comments_line_ends_mode_and_link(home):
    real = home / "dotfiles.json"
    real.write_bytes(COMMENTED.encode())
    real.chmod(0o640)
    (home / "link.json").symlink_to(real)
    for _ in range(2):
        printed("vscode", "--url", URL, "--write", "--file=link.json")
    text = real.read_bytes().decode()
    remaining = iter(text)
    assert all(character in remaining for character in COMMENTED)
    assert text.count("\n") == text.count("\r\n")
    assert [each["id"] for each in jsonc.loads(text)["inputs"]] == ["ops-assistant-token", "github"]
    assert jsonc.loads(text)["servers"]["ops-assistant"]["url"] == URL
    assert real.stat().st_mode & 0o777 == 0o640


def test_write_replaces_only_the_way_in(home):
    old = {"command": "old", "args": [], "timeout": 90}
    (file := home / "mcp.json").write_text(json.dumps({"mcpServers": {"ops-assistant": old}}))
    printed("cursor", "--url", URL, "--openid", "--write", f"--file={file}")
    assert json.loads(file.read_text())["mcpServers"]["ops-assistant"] == {
        "url": URL,
        "timeout": 90,
    }


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b'{\n"mcpServers": {', "line 2 is not JSON"),
        (b"[]", "the file must be a JSON object"),
        (b'{"mcpServers": []}', "mcpServers must be a JSON object"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_broken_file_is_left_alone(home, content, problem):
    (file := home / "mcp.json").write_bytes(content)
    with pytest.raises(UserError, match=problem):
        printed("cursor", "--write", f"--file={file}")
    assert file.read_bytes() == content


_TEXT = st.text('ab"\\/*,}] \n', max_size=4)
_VALUES = st.recursive(
    st.none() | st.integers() | _TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(_TEXT, inner),
    max_leaves=6,
)


@given(st.dictionaries(_TEXT, _VALUES), _TEXT, _VALUES, st.sampled_from([None, 0, 4, "\t"]))
def test_put_changes_one_value(document, key, value, indent):
    text = json.dumps({"outer": document, "other": document}, indent=indent)
    assert json.loads(jsonc.put(text, ["outer", key], value)) == {
        "outer": document | {key: value},
        "other": document,
    }

import pytest

from ops_common.errors import UserError
from ops_common.settings import load_settings
from tests.support.program import run, write_settings

CLEAN = "host_name: 主机\nlogs:\n  sources:\n    api: {paths: [log/*.log]}\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_loads_however_it_was_saved(tmp_path, encoding, newline):
    path = tmp_path / "config.yaml"
    path.write_text(CLEAN, encoding=encoding, newline=newline)
    settings = load_settings(path)
    assert settings.host_name == "主机"
    assert settings.logs.sources["api"].paths == (tmp_path / "log/*.log",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("logs:\n  jurnal: true", "line 2: unknown key 'logs.jurnal'. Did you mean 'journal'?"),
        ("logs:\n  sources:\n    journal:\n      path: a", "line 4: unknown key .* mean 'paths'"),
        ("web: {}\nweb: {}", "line 2: the key 'web' is repeated"),
        ("logs:\n\tjournal: true", "line 2: YAML allows no tab here"),
        ("web:\n  port: high", "line 2: web.port: Input should be a valid integer"),
        ("access:\n  rules:\n  - who: a\n    allow: [reboot]", "line 4: .*'read', 'restart'"),
        ("access:\n  rules:\n  - allow: read", "line 3: 'access.rules.0.who' is missing"),
        ("access:\n  rules:\n  - who: [*]", "line 3: a value that starts with . needs quotes"),
        ("host_name:\xa0web-1\nweb: {}", "line 1: there is a no-break space"),
        ("access:\n  groups:\n    sre: [a,\xa0b]", "line 3: there is a no-break space"),
        ("access:\n  groups:\n    sre: [“a”]", "line 3: there is a typographic quote"),
        ("```yaml\nweb: {}\n```", "line 1: .*Remove the code fence"),
        ("- a list", "line 1: the file must hold 'key: value' entries"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_fix(tmp_path, text, message):
    path = tmp_path / "config.yaml"
    path.write_text(text)
    with pytest.raises(UserError, match=f"config.yaml, {message}"):
        load_settings(path)


@pytest.mark.parametrize(
    ("web", "url"),
    [
        ({"address": "127.0.0.2", "port": 81}, "http://127.0.0.2:81"),
        ({"address": "::1"}, "http://[::1]:8765"),
        ({"address": "::", "public_url": "https://ops.example/"}, "https://ops.example"),
    ],
)
def test_a_sign_in_link_leads_to_where_the_hub_listens(tmp_path, web, url):
    config = write_settings(tmp_path, web=web)
    run("user", "add", "alice", config=config)
    assert run("user", "link", "alice", config=config).stdout.startswith(f"{url}/signin?")

"""Puts one server's entry into a client's settings file, and keeps all else in it."""

from json import JSONDecodeError
from pathlib import Path
from typing import Any, TypeVar

from ops_assistant.files import replace_file
from ops_assistant.ide import jsonc
from ops_assistant.ide.clients import Client, Entry
from ops_common.errors import UserError

EMPTY = "{}\n"
# These say how the server is reached. An entry's other keys are the user's.
_WAY_IN = ("type", "command", "args", "url", "headers")


Container = TypeVar("Container", dict[str, Any], list[Any])


def merged(text: str, client: Client, name: str, entry: Entry) -> str:
    document = _expect(jsonc.loads(text), dict, "the file")
    servers = _expect(document.get(client.key, {}), dict, client.key)
    old = _expect(servers.get(name, {}), dict, name)
    new = entry | {key: value for key, value in old.items() if key not in _WAY_IN}
    if "env" in entry:
        new["env"] = _expect(old.get("env", {}), dict, "env") | entry["env"]
    if new != old:
        text = jsonc.put(text, [client.key, name], new)
    if (prompt := client.token_prompt) and "headers" in entry:
        inputs = _expect(document.get("inputs", []), list, "inputs")
        if not any(isinstance(each, dict) and each.get("id") == prompt["id"] for each in inputs):
            text = jsonc.prepend(text, "inputs", prompt)
    return text


def merge_into(path: Path, client: Client, name: str, entry: Entry) -> None:
    try:
        text = path.read_bytes().decode() if path.exists() else ""
        content = merged(text if text.strip("\ufeff \t\r\n") else EMPTY, client, name, entry)
        if content != text:
            replace_file(path, content.encode())
    except JSONDecodeError as error:
        problem = f"line {error.lineno} is not JSON ({error.msg}). Correct it"
    except UnicodeDecodeError:
        problem = "it is not UTF-8. Save it as that"
    except OSError as error:
        problem = f"{error.strerror}. Check its permissions"
    except UserError as error:
        problem = str(error)
    else:
        return
    raise UserError(f"{path} was left as it is: {problem}, or run this without --write.")


def _expect(value: object, kind: type[Container], name: str) -> Container:
    if not isinstance(value, kind):
        raise UserError(f"{name} must be a JSON {'object' if kind is dict else 'list'}. Correct it")
    return value

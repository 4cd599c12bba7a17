"""Reads a YAML file into a model, with errors that name the file, the line and the fix."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ops_common.errors import UserError

MAX_BYTES = 1_000_000

Model = TypeVar("Model", bound=BaseModel)
KeyPath = tuple[str | int, ...]


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key '{key.value}' is repeated. Merge the two entries"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)

    def scan_plain(self) -> yaml.ScalarToken:
        """YAML would take these for part of a name, and a rule would silently match nothing."""
        mark = self.get_mark()
        token = super().scan_plain()
        if "\N{NO-BREAK SPACE}" in token.value:
            problem = "there is a no-break space, as in text from a web page. Type a plain space"
        elif token.value.startswith(tuple("“”‘’")):
            problem = 'there is a typographic quote. Type a plain one: "'
        else:
            return token
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def read_yaml(path: Path, model: type[Model]) -> Model:
    content = _read(path)
    try:
        # Given bytes, PyYAML takes UTF-8 and UTF-16, with or without a byte order mark.
        data = yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        raise UserError(_explain_syntax(path, error)) from None
    except yaml.YAMLError:
        raise UserError(f"{path}: this is not plain text. Save the file as UTF-8.") from None
    except (RecursionError, ValueError) as error:
        raise UserError(f"{path}: cannot be read as YAML ({error}). Quote the value.") from None
    try:
        return model.model_validate({} if data is None else data, context={"folder": path.parent})
    except RecursionError:  # As from a timezone of a thousand parts.
        raise UserError(f"{path}: a value is nested too deeply. Shorten it.") from None
    except ValidationError as error:
        root = yaml.compose(content, _Loader)
        problems = (
            f"{path}, line {_line_of(root, detail['loc'])}: {_explain(model, detail)}"
            for detail in error.errors()
        )
        raise UserError("\n".join(problems)) from None


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from None
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is larger than 1 MB. Check that it is the settings file.")
    return content


def _explain_syntax(path: Path, error: yaml.MarkedYAMLError) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if "'\\t'" in str(error.problem):
        return f"{path}, line {line}: YAML allows no tab here. Use spaces."
    if "'`'" in str(error.problem):
        return f"{path}, line {line}: a backtick starts no value. Remove the code fence."
    if "alias" in str(error.context):
        return f"{path}, line {line}: a value that starts with * needs quotes."
    return f"{path}, line {line}: {', '.join(filter(None, [error.context, error.problem]))}."


def _explain(model: type[BaseModel], detail: ErrorDetails) -> str:
    key = ".".join(map(str, detail["loc"])) or "the file"
    match detail["type"]:
        case "extra_forbidden":
            *parent, name = detail["loc"]
            known = list(_section_at(model, tuple(parent)).model_fields)
            if close := get_close_matches(str(name), known, n=1):
                return f"unknown key '{key}'. Did you mean '{close[0]}'?"
            return f"unknown key '{key}'. The keys here are: {', '.join(known)}."
        case "missing":
            return f"'{key}' is missing. Add it."
        case "model_type" | "dict_type":
            return f"{key} must hold 'key: value' entries. Add some, or remove it."
        case "tuple_type":
            return f"{key} must be a list, such as [a, b]."
        case _:
            return f"{key}: {detail['msg'].removeprefix('Value error, ').rstrip('.')}."


def _section_at(model: type[BaseModel], keys: KeyPath) -> type[BaseModel]:
    steps = iter(keys)
    for key in steps:
        if field := model.model_fields.get(str(key)):
            model = next(sections_in(field.annotation), model)
            if getattr(field.annotation, "__origin__", None) is dict:
                next(steps, None)  # A name that the user chose, not a field.
    return model


def sections_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from sections_in(argument)


def _line_of(node: yaml.Node | None, keys: KeyPath) -> int:
    line = 0
    for key in keys:
        if isinstance(node, yaml.SequenceNode) and isinstance(key, int):
            node = node.value[key]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for name, value in node.value:
                if name.value == str(key):
                    node, line = value, name.start_mark.line
                    break
    return line + 1

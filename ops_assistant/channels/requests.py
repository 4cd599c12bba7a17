"""Reads what other programs send to the hub."""

from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from ops_common.errors import UserError

MAX_FORM_FIELDS = 100

Model = TypeVar("Model", bound=BaseModel)


async def fields_of(request: Request) -> dict[str, Any]:
    """A JSON object or a form. The body decides: `curl -d` labels JSON as a form."""
    body = await request.body()
    if body.lstrip().startswith(b"{"):
        return json_object(body)
    try:
        return dict(parse_qsl(body.decode(), True, True, max_num_fields=MAX_FORM_FIELDS))
    except ValueError:
        raise UserError("The body is neither a JSON object nor a form in UTF-8.") from None


def json_object(text: str | bytes) -> dict[str, Any]:
    try:
        value = from_json(text)
    except ValueError as error:
        raise UserError(f"The body is not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise UserError("The body is not a JSON object.")
    return value


def checked(model: type[Model], fields: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None

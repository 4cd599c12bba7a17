from typing import Literal

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel

from ops_common.output_schemas import flattened


class Row(BaseModel):
    title: str
    pid: int | None = None
    state: Literal["up", "down"] | None = None


class Table(BaseModel):
    rows: list[Row] = []
    first: Row | None = None
    by_name: dict[str, Row] = {}


@pytest.mark.parametrize(
    "row",
    [
        None,
        {},
        {"title": 1},
        *({"title": "a", "pid": pid} for pid in (1, None, "1")),
        *({"title": "a", "state": state} for state in ("up", None, "sideways")),
    ],
)
def test_a_flattened_schema_accepts_the_same_values(row):
    schema = Table.model_json_schema()
    assert "$ref" not in str(flattened(schema))
    full, flat = Draft202012Validator(schema), Draft202012Validator(flattened(schema))
    for value in ({"rows": [row]}, {"first": row}, {"by_name": {"a": row}}):
        assert flat.is_valid(value) == full.is_valid(value)

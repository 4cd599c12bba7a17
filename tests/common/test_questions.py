import pytest
from mcp.types import ElicitResult

from ops_common.questions import YES_OR_NO, is_yes

VENDORS_FORM = {"type": "object", "properties": {"region": {"type": "string"}}}


@pytest.mark.parametrize(
    ("action", "content", "form", "expected"),
    [
        ("accept", {"confirm": True}, YES_OR_NO, True),
        ("accept", {"confirm": "true"}, YES_OR_NO, False),
        ("accept", None, YES_OR_NO, False),
        ("decline", {"confirm": True}, YES_OR_NO, False),
        ("accept", {"region": "eu"}, VENDORS_FORM, True),
        ("cancel", None, VENDORS_FORM, False),
    ],
)
def test_what_counts_as_a_yes(action, content, form, expected):
    assert is_yes(ElicitResult(action=action, content=content), form) is expected

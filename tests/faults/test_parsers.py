import pytest

from benchmarks.fuzz import PARSERS, trials


@pytest.mark.parametrize("parser", PARSERS)
def test_damaged_input_crashes_no_parser(parser):
    assert [(text, crash) for text, _, crash in trials(parser, cases=60, seed=1) if crash] == []

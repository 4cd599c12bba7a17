"""The cases of `benchmarks.limits`, with smaller floods and no clock."""

import pytest

from benchmarks.limits import CASES, capped_target, is_refused


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    with capped_target(tmp_path_factory.mktemp("limits"), megabytes=5) as capped:
        yield capped


@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused_and_the_next_question_answered(target, case):
    send, expected = CASES[case]
    answer = send(target)
    assert is_refused(answer, expected), answer[:500]
    assert target.is_well()

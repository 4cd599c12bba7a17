import asyncio
from types import SimpleNamespace

import pytest

from ops_assistant.channels.chat.courier import CUT_NOTE, MAX_PARTS, Courier, LiveMessage, Sent
from ops_assistant.channels.chat.markup import SLACK
from ops_assistant.channels.chat.platform import Place

pytestmark = pytest.mark.anyio


async def test_progress_never_uses_up_the_rate_that_answers_need():
    shown = {}

    async def write(place, *arguments):
        shown[place.channel] = arguments[-2]
        return "1"

    courier = Courier(SimpleNamespace(dialect=SLACK, post=write, update=write))
    replies = [LiveMessage(courier, Sent(place=Place(channel=f"C{n}"))) for n in range(80)]
    for step in range(3):
        await asyncio.gather(*(reply.show_progress(f"Step {step}") for reply in replies))
    assert shown
    async with asyncio.timeout(30):  # A full allowance frees up only after a minute.
        await asyncio.gather(*(reply.show("Answer") for reply in replies))
    assert list(shown.values()) == ["Answer"] * 80


def test_an_endless_answer_says_where_the_rest_is():
    parts = Courier(SimpleNamespace(dialect=SLACK)).parts("word " * 20_000)
    assert (len(parts), parts[-1]) == (MAX_PARTS, CUT_NOTE)

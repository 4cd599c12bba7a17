"""Fits a conversation into the model's context, giving up what matters least first.

In that order: earlier turns' results, earlier turns, this turn's older results, its newest ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from ops_assistant.agent.shortening import shorten
from ops_assistant.agent.turn import Turn
from ops_assistant.planners.model import transcript
from ops_assistant.planners.model.exchange import Message, Move
from ops_assistant.planners.model.refusals import PromptTooLongError
from ops_assistant.planners.model.tokens import estimate

MESSAGE_TOKENS = 20
"""What a chat template puts around each message."""
STUB_TOKENS = 60
RECENT_TURNS = 20
TURNS_DROPPED_AT_ONCE = 10
DROPPED = "[Left out to save room. Call the tool again if you need this.]"


@dataclass(frozen=True)
class _PastTurn:
    least_cost: int
    messages: list[tuple[Message, Message, int]]
    """Each without its results, each whole, and how many tokens more the whole one takes."""


class Budget:
    def __init__(self, model: str) -> None:
        self._model = model
        # A turn that has ended never changes, and weighing it anew at each step would be slow.
        self._weighed: WeakKeyDictionary[Turn, _PastTurn] = WeakKeyDictionary()

    def fit(self, turn: Turn, earlier: Sequence[Turn], room: int) -> list[Message]:
        """The messages for the next step of `turn`, in at most `room` tokens."""
        room -= _cost(turn.question)
        if room < 0:
            raise PromptTooLongError
        # "And yesterday?" means nothing without the turn before it.
        recap = _recap(earlier[-1], room // 6) if earlier else []
        moves = _fit_moves(transcript.moves(turn, self._model), room - cost(recap))
        history = self._fit_history(earlier, room - cost(moves))
        return [*(history or recap), turn.question, *moves]

    def _fit_history(self, earlier: Sequence[Turn], room: int) -> list[Message]:
        # Providers cache the start of a request, so the start moves seldom and then by a stride.
        surplus = max(len(earlier) - RECENT_TURNS, 0)
        first = surplus - surplus % TURNS_DROPPED_AT_ONCE
        newest_first: list[tuple[Message, Message, int]] = []
        for past in map(self._weigh, reversed(earlier[first:])):
            if past.least_cost > room:
                break
            room -= past.least_cost
            newest_first += reversed(past.messages)
        history = []
        for bare, whole, growth in newest_first:
            if growth <= room:
                history.append(whole)
                room -= growth
            else:
                history.append(bare)
        return history[::-1]

    def _weigh(self, turn: Turn) -> _PastTurn:
        if turn in self._weighed:
            return self._weighed[turn]
        moves = transcript.moves(turn, self._model)
        if not moves or moves[-1].results:
            moves.append(Move(transcript.last_word(turn)))
        messages: list[tuple[Message, Message, int]] = [(turn.question, turn.question, 0)]
        for whole in moves:
            bare = _without_results(whole)
            messages.append((bare, whole, _cost(whole) - _cost(bare)))
        past = _PastTurn(cost([bare for bare, _, _ in messages]), messages)
        if turn.ended:
            self._weighed[turn] = past
        return past


def cost(messages: Sequence[Message]) -> int:
    return sum(map(_cost, messages))


def _cost(message: Message) -> int:
    if isinstance(message, str):
        return MESSAGE_TOKENS + estimate(message)
    # Mostly encrypted reasoning, which is far longer than the tokens that it stands for.
    private = len(str(message.private)) // 4
    results = (
        2 * _cost(call.id) + estimate([call.name, call.arguments]) + estimate(output)
        for call, output in message.results
    )
    return _cost(message.text) + private + sum(results)


def _fit_moves(moves: list[Move], room: int) -> list[Move]:
    if cost(moves) <= room:
        return moves
    stubs = [_capped(move, STUB_TOKENS) for move in moves]
    while len(stubs) > 1 and cost(stubs[:-1]) > room // 2:
        moves, stubs = moves[1:], stubs[1:]
    spare = room - cost(stubs)
    if spare < 0:
        raise PromptTooLongError
    for position in reversed(range(len(moves))):
        allowed = sum(estimate(output) for _, output in stubs[position].results) + spare
        sizes = [estimate(output) for _, output in moves[position].results]
        grown = _capped(moves[position], max(_fair_share(sizes, allowed), STUB_TOKENS))
        if (growth := _cost(grown) - _cost(stubs[position])) <= spare:
            stubs[position], spare = grown, spare - growth
    return stubs


def _fair_share(sizes: list[int], total: int) -> int:
    """The highest cap under which `sizes` add up to at most `total`."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := total // (len(sizes) - done)):
            return share
        total -= size
    return max(sizes, default=0)


def _capped(move: Move, tokens: int) -> Move:
    results = [(call, shorten(output, tokens, estimate)) for call, output in move.results]
    return replace(move, results=results)


def _without_results(move: Move) -> Move:
    short = 4 * len(DROPPED)
    results = [(call, output if len(output) < short else DROPPED) for call, output in move.results]
    return replace(move, results=results)


def _recap(turn: Turn, room: int) -> list[Message]:
    each = room // 2 - MESSAGE_TOKENS
    if each < STUB_TOKENS:
        return []
    return [
        shorten(turn.question, each, estimate),
        Move(shorten(transcript.last_word(turn), each, estimate)),
    ]

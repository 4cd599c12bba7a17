"""Counts tokens without the model's tokenizer, which an endpoint does not give out."""

import string

from pydantic_core import to_json

_LETTERS = (string.ascii_letters + " ").encode()
_DIGITS = string.digits.encode()
_ASCII = bytes(range(128))


def estimate(value: object) -> int:
    """Errs high. Logs are dense: many tokenizers spend a token on each digit."""
    data = value.encode() if isinstance(value, str) else to_json(value)

    def count(kind: bytes) -> int:
        return len(data) - len(data.translate(None, kind))

    letters, digits, plain = count(_LETTERS), count(_DIGITS), count(_ASCII)
    marks, foreign = plain - letters - digits, len(data) - plain
    return round(letters * 0.27 + digits * 1.2 + marks * 0.6 + foreign * 0.45)

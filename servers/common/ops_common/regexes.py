"""Building blocks for patterns that run on text of any length."""


def run_of(pattern: str) -> str:
    """One or more of `pattern`, with nothing given back.

    A possessive group would say the same, but matches wrongly before Python 3.11.5. The inner
    group keeps `re` from remembering every round.
    """
    return f"(?>(?>(?:{pattern}){{1,1000}})+)"

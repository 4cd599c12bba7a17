import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ops_assistant.channels.chat.markup import INVISIBLE, MATTERMOST, SLACK, render, split
from ops_assistant.markdown import block, code, plain

PIECES = ["<!channel>", "@here", "https://a.example/", "```", "- ", "&#60;", "](", "x" * 40]
PIECES += "`\n &*错\\|["
hostile = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("# Disk\n**full** and *slow*", "*Disk*\n\n*full* and _slow_"),
        ("- a\n  - b\n\n3. c", "• a\n   • b\n\n3. c"),
        ("`a<b`\n\n```py\nx && y\n```", "`a&lt;b`\n\n```\nx &amp;&amp; y\n```"),
        ("|名|n|\n|-|-|\n|api|12|", "```\n名   n\napi  12\n```"),
        ("/etc/app.d/x api.log getty@tty1 1.5/s", "/etc/app.d/x api.log getty@tty1 1.5/s"),
        ("a.example/?s www.a.example", "a[.]example/?s www[.]a[.]example"),
        ("http://127.0.0.1:80/health", "http[:]//127.0.0.1:80/health"),
    ],
)
def test_markdown_becomes_slacks_own(markdown, expected):
    assert render(markdown, SLACK) == expected


def test_mattermost_shows_log_text_as_it_is():
    assert render(plain("*a* ![b](c) ~town"), MATTERMOST) == r"\*a\* !\[b\](c) \~town"


@given(hostile, st.sampled_from([str, plain, code, block]))
def test_nothing_pings_or_links(text, wrap):
    assert not re.search(r"<|>|://|(?<!\w)@\w", render(wrap(text), SLACK))
    assert not re.search(r"://|(?<!\w)@\w", render(wrap(text), MATTERMOST))


@given(hostile, st.sampled_from([str, block]), st.integers(30, 120))
def test_parts_fit_and_lose_nothing(text, wrap, limit):
    def words(text):
        return re.sub(rf"[\s`…{INVISIBLE}]", "", text)

    whole = render(wrap(text), SLACK)
    parts = split(whole, limit)
    assert words("".join(parts)) == words(whole)
    for part in parts:
        assert 0 < len(part.encode()) <= limit
        assert part.split("\n").count("```") % 2 == 0
        assert not re.search("&(?!amp;|lt;|gt;)", part)


@pytest.mark.parametrize("opening", ["*a ", "**", "> ", "- ", "[", "!["])
def test_deep_nesting_is_still_text(opening):
    closing = {"*a ": " a*", "**": "**", "[": "](b)", "![": "](b)"}.get(opening, "")
    assert "core" in render(f"{opening * 2000}core{closing * 2000}", SLACK)

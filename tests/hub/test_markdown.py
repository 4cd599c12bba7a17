from html import unescape

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ops_assistant.markdown import block, code, plain
from ops_common.text import one_line

PIECES = ["*", "_", "`", "```", "[", "](x)", "<b>", "&amp;", "\\", "#", "-", "~~", "a", " ", "\n"]
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join).filter(str.strip)
MARKDOWN = MarkdownIt().enable("strikethrough")


def inside(markdown, opening, closing):
    html = MARKDOWN.render(markdown).strip().removeprefix(opening).removesuffix(closing)
    assert "<" not in html
    return unescape(html)


@given(TEXTS)
def test_any_text_stays_text(text):
    assert inside(plain(text), "<p>", "</p>") == one_line(text)
    assert inside(code(text), "<p><code>", "</code></p>") == one_line(text)
    assert inside(block(text), "<pre><code>", "\n</code></pre>") == text.rstrip()


def test_names_and_paths_are_left_readable():
    assert (
        plain("EADDR_IN_USE at /srv/my_app/api.service")
        == "EADDR_IN_USE at /srv/my_app/api.service"
    )


def test_terminal_codes_are_shown_and_not_obeyed():
    assert plain("\x1b]0;title\x07") == r"\\x1b\]0;title\\x07"

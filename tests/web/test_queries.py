"""The queries behind the page, on SQLite and on PostgreSQL."""

import pytest

from ops_assistant.accounts import tokens, users
from ops_assistant.agent.events import Notice, TurnEnded, TurnStarted
from ops_assistant.store import conversations as stored
from ops_assistant.store.database import one_transaction
from ops_common.identity import Caller
from ops_common.settings import Settings


@pytest.fixture
def db(database_url):
    with one_transaction(Settings(database_url=database_url)) as connection:
        yield connection


def converse(db, owner, question, answer):
    events = [
        TurnStarted(user=owner, text=question),
        Notice(text="unsearched"),
        TurnEnded(reason="answered", answer=answer, planner="built-in"),
    ]
    heading = stored.Heading(owner + question, owner, question)
    entries = [stored.Entry(n, heading.id, "t", event) for n, event in enumerate(events)]
    stored.append(db, (heading, entries))


def test_search_finds_every_word_in_a_users_questions_and_answers(db):
    converse(db, "alice", "Überlast?", "The disk is 100% full of \\_tmp files")
    converse(db, "alice", "有错误日志吗", "1000 errors in atmp")
    converse(db, "bob", "Überlast!", "disk")
    for search, titles in {
        "üBERLAST  disk": ["Überlast?"],
        "错误": ["有错误日志吗"],
        "100%": ["Überlast?"],
        "of _tmp": ["Überlast?"],
        "disk errors": [],
        "answered": [],
        "unsearched": [],
        "\0": [],
    }.items():
        assert [found.title for found in stored.headings(db, "alice", search)] == titles, search


def test_a_user_who_is_added_again_inherits_nothing(db):
    caller = Caller("oidc:alice@example.com", "web", ("sre", "运维"))
    session = tokens.create_provider_session(db, caller)
    tokens.create_personal_token(db, caller.user)
    converse(db, caller.user, "why?", "because")
    assert tokens.session_caller(db, session) == caller

    users.remove(db, caller.user)
    tokens.create_provider_session(db, caller)
    assert tokens.session_caller(db, session) is None
    assert tokens.list_personal_tokens(db) == stored.headings(db, caller.user) == []

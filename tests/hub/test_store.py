from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from ops_assistant.agent.events import TurnPaused
from ops_assistant.store import conversations
from ops_assistant.store.conversations import Entry, Heading
from ops_assistant.store.database import Database
from ops_assistant.store.retention import DAY_SECONDS, prune
from ops_assistant.store.tables import events, metadata
from ops_common.errors import UserError
from ops_common.settings import Settings
from tests.support.program import run, write_settings


@pytest.fixture
def settings(database_url):
    return Settings(database_url=database_url)


def test_the_migrations_build_exactly_the_tables(settings):
    with closing(Database(settings)) as database, database.transaction() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


def test_a_database_from_a_newer_release_is_left_alone(settings):
    with closing(Database(settings)) as database, database.transaction() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer release"):
        Database(settings)


def test_commands_that_start_together_share_one_new_database(tmp_path, database_url):
    config = write_settings(tmp_path, database_url=database_url)
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda name: run("user", "add", name, config=config), "abc"))
    assert [done.returncode for done in runs] == [0, 0, 0], runs


@pytest.mark.parametrize(("keep_days", "kept"), [(None, {"old", "new"}), (30, {"new"})])
def test_old_conversations_are_deleted_only_when_the_settings_say_so(settings, keep_days, kept):
    with closing(Database(settings)) as database, database.transaction() as db:
        for name, day in (("old", 69), ("new", 71)):
            entry = Entry(day * DAY_SECONDS * 10**6, name, "turn", TurnPaused())
            conversations.append(db, (Heading(name, "alice", name), [entry]))
        prune(db, keep_days, now=100 * DAY_SECONDS)
        assert {heading.id for heading in conversations.headings(db, "alice")} == kept
        assert set(db.scalars(select(events.c.conversation_id))) == kept

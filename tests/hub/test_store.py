from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from ops_assistant.store.database import Database
from ops_assistant.store.tables import metadata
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

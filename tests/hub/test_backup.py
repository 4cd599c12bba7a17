import os
import resource
import shutil

from tests.support.hub import RunningHub, only
from tests.support.program import run, write_settings


def test_a_backup_of_a_running_hub_restores_tokens_conversations_and_the_audit_record(tmp_path):
    archive = tmp_path / "backup.tar.gz"
    with RunningHub(tmp_path) as hub:
        asked = only(hub.ask("alice", "/restart web"), "confirmation_asked")
        hub.answer("alice", asked, confirm=False)
        assert run("backup", archive, config=hub.config).returncode == 0
        record = run("audit", config=hub.config).stdout
        hub.stop()
        assert "is not empty" in run("restore", archive, config=hub.config).stderr

        shutil.rmtree(tmp_path / "state")
        assert run("restore", archive, config=hub.config).returncode == 0
        hub.start()
        (heading,) = hub.http.get("/api/conversations", headers=hub.headers("alice")).json()
        assert heading["id"] == asked["conversation_id"]
        assert "alice" in record
        assert run("audit", config=hub.config).stdout == record
        assert run("audit", "verify", config=hub.config).returncode == 0
    assert archive.stat().st_mode & 0o077 == (tmp_path / "state/hub").stat().st_mode & 0o077 == 0


def test_nothing_is_overwritten_or_half_restored(tmp_path):
    config, archive = write_settings(tmp_path), tmp_path / "backup.tar.gz"
    run("user", "add", "alice", config=config)
    run("backup", archive, config=config)
    assert "File exists" in run("backup", archive, config=config).stderr

    archive.write_bytes(archive.read_bytes()[:-200])
    shutil.rmtree(tmp_path / "state")
    assert "not a whole backup" in run("restore", archive, config=config).stderr
    assert list((tmp_path / "state").iterdir()) == []


def test_a_damaged_database_is_named(tmp_path):
    config, archive = write_settings(tmp_path), tmp_path / "backup.tar.gz"
    (tmp_path / "state").mkdir(exist_ok=True)
    (tmp_path / "state/hub.db").write_text("no database" * 100)
    said = run("backup", archive, config=config).stderr
    assert f"No backup was made. Cannot copy {tmp_path}/state/hub.db" in said
    assert "Traceback" not in said
    assert not archive.exists()


def test_a_failed_write_names_its_place(tmp_path):
    def allow_only_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    config, archive, state = write_settings(tmp_path), tmp_path / "b.tar.gz", tmp_path / "state"
    limited = {"config": config, "preexec_fn": allow_only_small_files}
    state.mkdir(exist_ok=True)
    (state / "large").write_bytes(os.urandom(200_000))
    assert f"{archive}: File too large" in run("backup", archive, **limited).stderr
    run("backup", archive, config=config, check=True)
    shutil.rmtree(state)
    assert f"{state}: File too large" in run("restore", archive, **limited).stderr

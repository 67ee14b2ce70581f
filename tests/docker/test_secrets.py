"""The one-shot compose service, whose files the service must be able to start from."""

import stat
import subprocess
import sys
from pathlib import Path

import sqlalchemy as sa

from facemotion.settings import load_settings

SCRIPT = Path(__file__).parents[2] / "docker" / "make_secrets.py"


def make_secrets(root):
    for service in ("api", "worker", "postgres"):
        (root / service).mkdir(parents=True, exist_ok=True)
    subprocess.run([sys.executable, SCRIPT, root], check=True, capture_output=True)
    return {str(file.relative_to(root)): file.read_text().strip() for file in root.glob("*/*")}


def settings_from(folder, monkeypatch):
    monkeypatch.delenv("FACEMOTION_ADMIN_KEY", raising=False)
    monkeypatch.delenv("FACEMOTION_DATABASE_URL", raising=False)
    monkeypatch.setenv("FACEMOTION_SECRETS_DIR", str(folder))
    return load_settings()


def test_both_nodes_get_the_database_password_and_only_the_api_the_admin_key(tmp_path, monkeypatch):
    made = make_secrets(tmp_path)
    api, worker = (settings_from(tmp_path / name, monkeypatch) for name in ("api", "worker"))

    assert sa.make_url(api.database).password == made["postgres/password"]
    assert worker.database == api.database
    assert api.admin_key.get_secret_value() == made["api/facemotion_admin_key"]
    assert worker.admin_key is None


def test_only_the_owner_can_read_them(tmp_path):
    modes = {stat.S_IMODE((tmp_path / name).stat().st_mode) for name in make_secrets(tmp_path)}
    assert modes == {0o600}


def test_a_second_run_changes_nothing(tmp_path):
    assert make_secrets(tmp_path) == make_secrets(tmp_path)


def test_two_installations_share_no_secret(tmp_path):
    first, second = (set(make_secrets(tmp_path / name).values()) for name in "ab")
    assert len(first) == 3
    assert first.isdisjoint(second)


def test_a_deleted_admin_key_is_replaced_and_the_password_is_kept(tmp_path):
    before = make_secrets(tmp_path)
    (tmp_path / "api" / "facemotion_admin_key").unlink()
    after = make_secrets(tmp_path)
    assert [name for name in before if before[name] != after[name]] == ["api/facemotion_admin_key"]

"""Opening a database, its keys and their rotation."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from facemotion.errors import InternalError, SetupError
from facemotion.gallery import collections, enrollments, nodes, rotation, subjects, tables
from facemotion.gallery.opening import open_database
from facemotion.settings import Settings

OLD, NEW = "old" * 11, "new" * 11


def with_key(settings, key):
    return Settings(**settings.model_dump() | {"encryption_key": key})


def test_the_migrations_make_the_declared_schema(settings):
    with open_database(settings).begin("read") as tx:
        assert compare_metadata(MigrationContext.configure(tx.sql), tables.metadata) == []


def test_simultaneous_first_starts_agree_on_one_private_key(settings):
    with ThreadPoolExecutor() as threads:
        databases = list(threads.map(open_database, [settings] * 4))

    assert len({database.keyring.digest_secret for database in databases}) == 1
    assert settings.encryption_key_file.stat().st_mode & 0o777 == 0o600


def test_a_wrong_or_missing_key_stops_the_start_and_changes_nothing(settings, store, contents):
    store(with_key(settings, OLD), "ada")
    before = contents(with_key(settings, OLD))

    for key, message in ((NEW, "Wrong encryption key"), (None, "missing"), ("short", "at least")):
        with pytest.raises(SetupError, match=message):
            open_database(with_key(settings, key))

    assert not settings.encryption_key_file.exists()
    assert contents(with_key(settings, OLD)) == before


def test_an_enrollment_moved_to_another_subject_does_not_open(settings, store):
    store(settings, "ada", "eve")

    with open_database(settings).begin("write") as tx:
        ada = subjects.get(tx, collections.get(tx, "default"), "ada")
        tx.sql.execute(tables.enrollments.update().values(subject_pk=ada.pk))

        assert enrollments.pictures(tx, 1, "crops") == b"crops of ada"
        with pytest.raises(InternalError, match="does not decrypt"):
            enrollments.pictures(tx, 2, "crops")


def test_an_interrupted_rotation_loses_nothing_and_goes_on(settings, store, contents, monkeypatch):
    store(settings, "ada", "alan", "grace")
    old_key, before = settings.encryption_key_file.read_text(), contents(settings)
    monkeypatch.setattr(rotation, "ROWS_A_TRANSACTION", 2)
    reseal, allowed = rotation._reseal, iter(range(7))

    def reseal_until_interrupted(*arguments):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        reseal(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(rotation, "_reseal", reseal_until_interrupted)
        rotation.rotate_key(settings)
    assert contents(settings) == before

    assert 0 < rotation.rotate_key(settings) < 18

    assert old_key.strip() not in settings.encryption_key_file.read_text()
    assert contents(settings) == before
    with pytest.raises(SetupError, match="Wrong encryption key"):
        open_database(with_key(settings, old_key))


def test_rotation_waits_for_nodes_that_still_use_the_old_key(settings, store, contents):
    old, both = with_key(settings, OLD), with_key(settings, f"{NEW},{OLD}")
    store(old, "ada")

    def run_node(its_settings):
        with open_database(its_settings).begin("write") as tx:
            nodes.beat(tx, "node", timedelta(minutes=5))

    run_node(old)
    with pytest.raises(SetupError, match="running node"):
        rotation.rotate_key(both)
    run_node(both)
    rotation.rotate_key(both)

    assert contents(with_key(settings, NEW)) == contents(both)

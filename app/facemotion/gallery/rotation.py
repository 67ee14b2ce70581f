"""Sealing everything again under a new key. It can be interrupted and run again."""

import sqlalchemy as sa

from facemotion.errors import SetupError
from facemotion.gallery import nodes
from facemotion.gallery.database import Database, Transaction
from facemotion.gallery.opening import open_database, read_encryption_keys, require_database
from facemotion.gallery.secret_files import new_secret, write_secret
from facemotion.gallery.tables import encryption_keys, metadata
from facemotion.settings import Settings

ROWS_A_TRANSACTION = 100


def rotate_key(settings: Settings) -> int:
    """Return how many values were sealed again."""
    require_database(settings)
    database = open_database(settings)
    keys = read_encryption_keys(settings)
    if settings.encryption_key:
        if len(keys) == 1:
            raise SetupError("Set FACEMOTION_ENCRYPTION_KEY to NEW,OLD, then run this again.")
        return _reseal_all(database)
    if len(keys) == 1:  # otherwise an interrupted rotation goes on
        _require_no_node_sealing(database, other_than=None)
        keys.insert(0, new_secret())
        write_secret(settings.encryption_key_file, "\n".join(keys))
    count = _reseal_all(open_database(settings))
    write_secret(settings.encryption_key_file, keys[0])
    return count


def _reseal_all(database: Database) -> int:
    current = database.keyring.cipher.fingerprints[0]
    _require_no_node_sealing(database, other_than=current)
    count = 0
    for table in metadata.sorted_tables:
        for column in table.c:
            if column.info and table is not encryption_keys:
                count += _reseal_column(database, column)
    _require_no_node_sealing(database, other_than=current)
    with database.begin("write") as tx:
        tx.sql.execute(encryption_keys.delete().where(encryption_keys.c.fingerprint != current))
    database.scrub()
    return count


def _reseal_column(database: Database, column: sa.Column[bytes]) -> int:
    key = list(column.table.primary_key)
    query = sa.select(*{*key, *column.table.c[column.info["bound_to"]], column})
    query = query.order_by(*key).limit(ROWS_A_TRANSACTION).with_for_update(key_share=True)
    count, rest = 0, query
    while True:
        with database.begin("write") as tx:
            rows = tx.sql.execute(rest).mappings().all()
            stale = [row for row in rows if not tx.cipher.is_current(row[column])]
            for row in stale:
                _reseal(tx, column, row)
        if not rows:
            return count
        count += len(stale)
        rest = query.where(sa.tuple_(*key) > tuple(rows[-1][part] for part in key))


def _reseal(tx: Transaction, column: sa.Column[bytes], row: sa.RowMapping) -> None:
    place = [row[name] for name in column.info["bound_to"]]
    sealed = tx.cipher.seal(column, tx.cipher.open(column, row[column], *place), *place)
    this_row = (part == row[part] for part in column.table.primary_key)
    tx.sql.execute(column.table.update().where(*this_row).values({column: sealed}))


def _require_no_node_sealing(database: Database, other_than: str | None) -> None:
    with database.begin("read") as tx:
        fingerprints = set(nodes.alive(tx.sql).values())
    if fingerprints - {other_than}:
        raise SetupError(
            "A running node still encrypts with the old key. Stop it, or restart it with "
            "FACEMOTION_ENCRYPTION_KEY=NEW,OLD, then run this again."
        )

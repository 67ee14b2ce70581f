"""Connecting to SQLite or PostgreSQL, and all that differs between the two."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, Literal

import sqlalchemy as sa
import structlog
import tenacity
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from facemotion.errors import SetupError, StorageUnavailable

# "read" sees one snapshot. "note" writes without waiting for the disk: a power cut, though not
# a crash, may lose the last few. "setup" excludes every other "setup".
Mode = Literal["read", "write", "note", "setup"]

BEGIN: dict[str, dict[Mode, tuple[str, ...]]] = {
    "sqlite": {
        "read": ("BEGIN",),
        "write": ("PRAGMA synchronous = FULL", "BEGIN IMMEDIATE"),
        "note": ("PRAGMA synchronous = NORMAL", "BEGIN IMMEDIATE"),
        "setup": ("PRAGMA synchronous = FULL", "BEGIN IMMEDIATE"),
    },
    "postgresql": {
        "read": ("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",),
        "write": (),
        "note": ("SET LOCAL synchronous_commit = off",),
        "setup": ("SELECT pg_advisory_xact_lock(hashtext('facemotion'))",),
    },
}
SQLITE_PRAGMAS = ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON")
SQLITE_LOCK_SECONDS = 30
RECONNECT_SECONDS = 1
POSTGRESQL_ARGUMENTS = {
    "connect_timeout": 5,
    "tcp_user_timeout": 15_000,
    "keepalives_idle": 5,
    # A node that vanishes inside a transaction must not keep its locks.
    "options": "-c idle_in_transaction_session_timeout=30s",
}
# InternalError is how PostgreSQL reports a standby that takes no writes, or an expired session.
OUTAGES = (
    sa.exc.OperationalError,
    sa.exc.InterfaceError,
    sa.exc.InternalError,
    sa.exc.TimeoutError,
)

log = structlog.get_logger()


def create_engine(url: str) -> sa.Engine:
    if url.startswith("postgresql"):
        return sa.create_engine(
            url, connect_args=POSTGRESQL_ARGUMENTS, pool_pre_ping=True, hide_parameters=True
        )
    if not url.startswith("sqlite:///"):
        raise SetupError("FACEMOTION_DATABASE_URL must begin with postgresql:// or sqlite:///.")
    arguments = {"timeout": SQLITE_LOCK_SECONDS, "isolation_level": None}
    engine = sa.create_engine(url, connect_args=arguments, max_overflow=-1, hide_parameters=True)
    sa.event.listen(engine, "connect", _set_pragmas)
    return engine


def create_patient_engine(url: str) -> sa.Engine | None:
    """One that waits for its server instead of failing. None for SQLite, which has no server."""
    engine = create_engine(url)
    if engine.name == "sqlite":
        return None
    sa.event.listen(engine, "do_connect", _connect_patiently)
    return engine


def _connect_patiently(dialect: sa.Dialect, _: object, args: Any, options: Any) -> Any:
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(dialect.loaded_dbapi.OperationalError),
        wait=tenacity.wait_fixed(RECONNECT_SECONDS),
    )
    return retrying(dialect.connect, *args, **options)


def _set_pragmas(connection: Any, _: object) -> None:
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


@contextmanager
def connect(engine: sa.Engine) -> Iterator[sa.Connection]:
    try:
        with engine.begin() as connection:
            yield connection
    except OUTAGES as error:
        log.error("database unavailable", reason=str(error.__cause__ or error))
        raise StorageUnavailable(
            "The database cannot be reached, or its disk is full. Try again shortly.", retry_after=5
        ) from error


@contextmanager
def begin(engine: sa.Engine, mode: Mode) -> Iterator[sa.Connection]:
    with connect(engine) as connection:
        for statement in BEGIN[engine.name][mode]:
            connection.exec_driver_sql(statement)
        yield connection


def empty_log(engine: sa.Engine) -> bool:
    """Drop the old pages in SQLite's write-ahead log. False if a long reader prevented it."""
    if engine.name != "sqlite":
        return True
    with connect(engine) as connection:
        connection.exec_driver_sql("PRAGMA busy_timeout = 1000")  # writers wait meanwhile
        try:
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {SQLITE_LOCK_SECONDS * 1000}")


def continue_numbering(connection: sa.Connection, table: sa.Table) -> None:
    """After rows were copied in with their `pk`. SQLite notices those by itself."""
    if connection.dialect.name == "postgresql":
        sequence = sa.func.pg_get_serial_sequence(table.name, "pk")
        connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.pk))))


def migrate(connection: sa.Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("facemotion") / "migrations"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise SetupError(f"The database is from a newer facemotion: {error}") from error

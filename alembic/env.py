"""The service passes in its connection. The `alembic` command connects by the settings."""

import sqlalchemy as sa
from alembic import context

from facemotion.gallery import engines
from facemotion.gallery.tables import metadata
from facemotion.settings import load_settings


def is_ours(name: str | None, kind: str, _: object) -> bool:
    """On SQLite, DBOS keeps its tables beside ours, and migrates them itself."""
    return kind != "table" or name in metadata.tables


def migrate(connection: sa.Connection) -> None:
    context.configure(connection, target_metadata=metadata, include_name=is_ours)
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with engines.begin(engines.create_engine(load_settings().database), "setup") as opened:
        migrate(opened)

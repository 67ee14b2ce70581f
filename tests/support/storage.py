"""Reaching into a service's database."""

import sqlalchemy as sa

from facemotion.gallery.opening import open_database
from facemotion.settings import Settings


def database_of(server):
    return open_database(Settings(**server.settings))


def count_rows(database, table):
    with database.begin("read") as tx:
        return tx.sql.scalar(sa.select(sa.func.count()).select_from(table))

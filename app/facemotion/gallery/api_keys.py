"""API keys. Their secrets are long and random, so a fast hash protects them."""

import hashlib

import sqlalchemy as sa

from facemotion.errors import NotFound
from facemotion.gallery.database import Transaction
from facemotion.gallery.secret_files import new_secret
from facemotion.gallery.tables import api_keys, now
from facemotion.schemas.access import IssuedKey, Key, NewKey
from facemotion.schemas.common import Page

VALID_BY_HASH = sa.select(api_keys).where(
    api_keys.c.secret_hash == sa.bindparam("hash"), api_keys.c.revoked_at.is_(None)
)


def issue(tx: Transaction, new: NewKey) -> IssuedKey:
    secret = f"fm_{new_secret()}"
    row = tx.insert(api_keys, **new.model_dump(), secret_hash=hash_secret(secret))
    return IssuedKey(**row._asdict(), secret=secret)


def find_valid(tx: Transaction, secret: str) -> Key | None:
    row = tx.sql.execute(VALID_BY_HASH, {"hash": hash_secret(secret)}).first()
    return Key(**row._asdict()) if row else None


def page(tx: Transaction, after: int | None, limit: int) -> Page[Key]:
    rows, cursor = tx.page(sa.select(api_keys), api_keys.c.pk, after, limit)
    return Page(items=[Key(**row._asdict()) for row in rows], next_cursor=cursor)


def revoke(tx: Transaction, key_id: str) -> None:
    """The row stays, so that the audit trail's key ids keep their names."""
    update = api_keys.update().where(api_keys.c.id == key_id)
    first_time = sa.func.coalesce(
        api_keys.c.revoked_at, sa.literal(now(), api_keys.c.revoked_at.type)
    )
    if not tx.sql.execute(update.values(revoked_at=first_time)).rowcount:
        raise NotFound("There is no such key. List the keys to see their ids.")


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()

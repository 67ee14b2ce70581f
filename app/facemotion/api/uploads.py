"""Receiving a body within the limits, and handing its files to a worker."""

import shutil
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import Request, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Message

from facemotion.api.service import service_of
from facemotion.errors import InvalidRequest, TooLarge
from facemotion.work.scratch import disk_errors

MOST_JSON_BYTES = 1_000_000
MOST_FIELDS = 32
MOST_FIELD_BYTES = 16_000
# A larger file goes to disk as it arrives, at the cost of a thread switch for every chunk.
IN_MEMORY_BYTES = 8_000_000
COPY_BYTES = 1 << 20


def limit_json(request: Request) -> Request:
    return _limited(request, MOST_JSON_BYTES)


@asynccontextmanager
async def receive_upload(request: Request) -> AsyncIterator[Request]:
    """The request with its form read."""
    service = service_of(request)
    settings, metrics = service.node.context.settings, service.node.context.metrics
    request = _limited(request, settings.max_upload_mb * 1e6)
    if not prefers_async(request.headers.get("prefer")):
        service.admission.require_room()
    try:
        with disk_errors(), metrics.stages.labels("upload").time():
            form = await request.form(
                max_files=settings.max_files, max_fields=MOST_FIELDS, max_part_size=MOST_FIELD_BYTES
            )
    except HTTPException as error:
        too_many = error.detail.startswith("Too many files")
        raise (TooLarge if too_many or error.status_code == 413 else InvalidRequest)(
            error.detail
        ) from None
    except ClientDisconnect:
        raise InvalidRequest("The upload broke off. Send it again.") from None
    try:
        yield request
    finally:
        await form.close()


def prefers_async(prefer: str | None) -> bool:
    return "respond-async" in (prefer or "").lower()


def save(uploads: Sequence[UploadFile], folder: Path, label: str = "video") -> list[Path]:
    """Under names of our own: nothing of the caller's becomes part of a path."""
    paths = [folder / f"{label}{number}" for number in range(len(uploads))]
    for upload, path in zip(uploads, paths, strict=True):
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file, COPY_BYTES)
    return paths


def _limited(request: Request, most_bytes: float) -> Request:
    """Counts while the body streams. Starlette's own limit would answer before the key check."""
    advice = f"The request is over the limit of {most_bytes / 1e6:g} MB. Send a smaller one."
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise TooLarge(advice)
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > most_bytes:
            raise HTTPException(413, advice)  # FastAPI's body parser lets no other error through
        return message

    return Request(request.scope, receive)

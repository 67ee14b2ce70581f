"""Parameters that several routes take."""

from typing import Annotated

from fastapi import Header, Path, Query

from facemotion.schemas.common import Id

CollectionId = Annotated[Id, Path(openapi_examples={"default": {"value": "default"}})]
SubjectId = Annotated[
    Id,
    Path(
        description="Text in any script, without slashes.",
        openapi_examples={"ada": {"value": "ada"}},
    ),
]
Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[
    str | None, Query(pattern=r"^[0-9]{1,18}$", description="The last page's `next_cursor`.")
]
Prefer = Annotated[
    str | None, Header(description="`respond-async` answers 202 at once, with a job to poll.")
]

PAGE_SIZE = 100


def position(cursor: str | None) -> int | None:
    return int(cursor) if cursor else None

"""From a failed answer back to the error that the service raised."""

import httpx
from pydantic import ValidationError

from facemotion.errors import FacemotionError
from facemotion.schemas.common import Problem
from facemotion.schemas.problems import STATUSES

GATEWAY_FAILURES = {502, 503, 504}


class Unreachable(FacemotionError):
    """No answer came from the service. The cause, if any, is httpx's error."""

    code = "unreachable"


class UnexpectedAnswer(FacemotionError):
    """Something answered, but not as this release of the service does."""

    code = "unexpected_answer"


def from_problem(problem: Problem) -> FacemotionError:
    kinds = {kind.code: kind for kind in STATUSES}
    members = problem.model_dump(exclude={"title", "detail"}, exclude_none=True)
    return kinds.get(problem.code, UnexpectedAnswer)(problem.detail, **members)


def from_response(response: httpx.Response) -> FacemotionError:
    try:
        return from_problem(Problem.model_validate_json(response.content))
    except ValidationError:
        return not_understood(response)


def not_understood(response: httpx.Response) -> FacemotionError:
    kind = Unreachable if response.status_code in GATEWAY_FAILURES else UnexpectedAnswer
    return kind(
        f"The answer from {response.url.netloc.decode()} (HTTP {response.status_code}) is not "
        "facemotion's. Check the URL, and any proxy before the service.",
        status=response.status_code,
    )

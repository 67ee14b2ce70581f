"""From an order to its use case: the same path for a request that waits and for a job."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from facemotion.recognition.context import Context
from facemotion.recognition.enroll import enroll
from facemotion.recognition.identify import identify
from facemotion.recognition.orders import ChangeProfile, Enroll, Identify, Order
from facemotion.recognition.rebuild import change_profile
from facemotion.recognition.verify import verify
from facemotion.schemas.answers import Answer


def carry_out(context: Context, order: Order, files: Sequence[Path]) -> BaseModel:
    answer: BaseModel
    match order:
        case Enroll():
            answer = enroll(context, order, files)
        case Identify():
            answer = identify(context, order, files)
        case ChangeProfile():
            answer = change_profile(context, order)
        case _:
            answer = verify(context, order, files)
    if isinstance(answer, Answer):
        context.metrics.decisions.labels(order.kind, answer.decision).inc()
    return answer

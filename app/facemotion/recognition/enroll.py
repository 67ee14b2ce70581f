"""Adding a clip to a subject, past the guards that keep one face to one subject."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from facemotion.errors import DuplicateFace, FaceMismatch, Forbidden, TooManyEnrollments
from facemotion.gallery import audit, collections, enrollments, subjects, templates
from facemotion.gallery.collections import StoredCollection
from facemotion.gallery.database import Transaction
from facemotion.gallery.enrollments import Details, StoredEnrollment
from facemotion.gallery.subjects import StoredSubject
from facemotion.matching.calibration import Calibration
from facemotion.matching.decisions import is_clearly_different, threshold
from facemotion.matching.scoring import Score
from facemotion.profiles import Profile
from facemotion.recognition import throttle
from facemotion.recognition.context import Context, Worker
from facemotion.recognition.orders import Enroll, require_manage
from facemotion.recognition.search import Ranked, shortlist, shortlist_length
from facemotion.recognition.tasks import GallerySet, Probe
from facemotion.schemas.answers import IDENTIFY_FALSE_MATCH_RATE, VERIFY_FALSE_MATCH_RATE
from facemotion.schemas.common import ProfileName
from facemotion.schemas.gallery import Enrollment


class UnclearFace(Forbidden):
    """The clip neither matches the subject nor clearly shows someone else."""


def enroll(context: Context, order: Enroll, files: Sequence[Path]) -> Enrollment:
    with context.database.begin("read") as tx:
        collection = collections.get(tx, order.collection_id)
        profile = context.profiles.of(collection)
        subject = subjects.find(tx, collection, order.subject_id)
        earlier = _earlier_effect(tx, order, subject) if subject else None
    if subject and earlier:  # a retry, whose clip need not be read again
        answer = describe(earlier, subject, profile.name)
        with context.database.begin("write") as tx:
            context.settle(tx, answer, [subject])
        return answer

    with context.workers.borrow() as worker, _counting_other_faces(context, order):
        gallery_set = worker.run(context.reader(profile).read_enrollment, files)
        # The guards run under the collection's lock, or two requests could each pass the other.
        with context.database.begin("write") as tx:
            collection = collections.get(tx, order.collection_id, lock=True)
            subject = subjects.find(tx, collection, order.subject_id)
            if subject and (earlier := _earlier_effect(tx, order, subject)):
                enrollment = earlier
            else:
                _guard(context, tx, worker, order, collection, profile, subject, gallery_set.probe)
                with context.metrics.stages.labels("store").time():
                    subject, enrollment = _store(tx, order, collection, subject, gallery_set)
                    collections.change(
                        tx, collection, profile=profile.name, version=profile.version
                    )
            answer = describe(enrollment, subject, profile.name)
            context.settle(tx, answer, [subject])
    return answer


def describe(
    enrollment: StoredEnrollment, subject: StoredSubject, profile: ProfileName
) -> Enrollment:
    return Enrollment(
        id=enrollment.id,
        subject_id=subject.id,
        profile=profile,
        created_at=enrollment.created_at,
        **enrollment.details.model_dump(exclude={"fingerprint"}),
    )


@contextmanager
def _counting_other_faces(context: Context, order: Enroll) -> Iterator[None]:
    """Adding to a subject verifies the face, so it must not be a way around the throttle."""
    try:
        yield
    except (FaceMismatch, UnclearFace):
        with context.database.begin("note") as tx:
            collection = collections.get(tx, order.collection_id)
            throttle.count(
                tx, context.settings, order.caller, collection, order.subject_id, is_match=False
            )
        raise


def _earlier_effect(
    tx: Transaction, order: Enroll, subject: StoredSubject
) -> StoredEnrollment | None:
    if order.idempotency:
        for enrollment in enrollments.of_subject(tx, subject):
            if enrollment.idempotency_digest == order.idempotency.digest:
                order.idempotency.require_same_request(enrollment.details.fingerprint)
                return enrollment
    return None


def _guard(
    context: Context,
    tx: Transaction,
    worker: Worker,
    order: Enroll,
    collection: StoredCollection,
    profile: Profile,
    subject: StoredSubject | None,
    probe: Probe,
) -> None:
    if subject:
        throttle.check(context.settings, order.caller, subject)
    if subject and subject.enrollment_count >= context.settings.max_enrollments:
        raise TooManyEnrollments(
            f"A subject may have {context.settings.max_enrollments} enrollments. Delete one first."
        )
    nearest = 0 if order.allow_duplicate else shortlist_length(profile, collection.subject_count)
    named = [subject] if subject and not order.allow_mismatch else []
    listed = shortlist(context, tx, collection, profile, probe.template, nearest, named)
    ranking = listed.rank(worker)
    for own in (ranked for ranked in ranking if ranked.subject in named):
        _require_same_face(order, listed.calibration, own.score)
    if other := next((ranked for ranked in ranking if ranked.subject != subject), None):
        _require_new_face(order, collection, other)


def _require_same_face(order: Enroll, calibration: Calibration, score: Score) -> None:
    if score.score >= threshold(VERIFY_FALSE_MATCH_RATE):
        return
    if is_clearly_different(calibration, score):
        raise FaceMismatch(
            "This is not the face that the subject was enrolled with. Check the subject's id. "
            "If it is right, a key that may manage can send allow_mismatch=true."
        )
    if not order.caller.key.may("manage"):
        raise UnclearFace(
            "This clip does not clearly show the subject's face. Record another, or have a key "
            "that may manage add it."
        )


def _require_new_face(order: Enroll, collection: StoredCollection, other: Ranked) -> None:
    if other.score.score >= threshold(IDENTIFY_FALSE_MATCH_RATE, collection.subject_count):
        is_named = order.caller.key.may("manage")
        raise DuplicateFace(
            "This face is already enrolled as another subject. If they are different people, "
            "a key that may manage can send allow_duplicate=true.",
            subject_id=other.subject.id if is_named else None,
        )


def _store(
    tx: Transaction,
    order: Enroll,
    collection: StoredCollection,
    subject: StoredSubject | None,
    gallery_set: GallerySet,
) -> tuple[StoredSubject, StoredEnrollment]:
    if subject is None:
        subject = subjects.create(tx, collection, order.subject_id, order.name)
    elif order.name and order.name != subject.name:
        require_manage(order.caller, "change a subject's name")
        subject = subjects.rename(tx, subject, order.name)
    keyed = order.idempotency
    details = Details(
        **dict(gallery_set.probe.capture),
        consent=order.consent,
        fingerprint=keyed.fingerprint if keyed else None,
    )
    digest = keyed.digest if keyed else None
    enrollment = enrollments.add(
        tx, subject, details, gallery_set.crops, gallery_set.thumbnail, digest
    )
    templates.add(tx, collection, subject.pk, enrollment.pk, gallery_set.probe.template)
    audit.record(tx, order.caller, collection, subject)
    return subject, enrollment

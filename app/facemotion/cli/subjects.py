"""`facemotion subjects`."""

from typing import Annotated

import typer

from facemotion.cli.connecting import DEFAULT, InCollection, connect
from facemotion.cli.managing import Yes, confirm, group
from facemotion.cli.output import AsJson, print_json, print_table, say
from facemotion.cli.recognising import SubjectId

commands = group("List, show, export and delete the enrolled people.")


@commands.command("list")
def list_subjects(
    search: Annotated[str, typer.Option(help="Part of an id or a name.")] = "",
    collection: InCollection = DEFAULT,
    as_json: AsJson = False,
) -> None:
    """List the subjects, oldest first."""
    with connect(collection) as client:
        subjects = list(client.list_subjects(search))
    if as_json:
        return print_json(subjects)
    rows = [(each.id, each.name, each.enrollment_count, each.created_at) for each in subjects]
    return print_table(["subject", "name", "enrollments", "created"], rows, "No subjects.")


@commands.command()
def show(
    subject_id: SubjectId, collection: InCollection = DEFAULT, as_json: AsJson = False
) -> None:
    """List a subject's enrollments."""
    with connect(collection) as client:
        enrollments = list(client.list_enrollments(subject_id))
    if as_json:
        return print_json(enrollments)
    return print_table(
        ["enrollment", "created", "faces", "face px", "advice", "consent"],
        [(e.id, e.created_at, e.frames_used, e.face_px, e.advice, e.consent) for e in enrollments],
    )


@commands.command()
def export(subject_id: SubjectId, collection: InCollection = DEFAULT) -> None:
    """Print all that is held on a subject as JSON, with their faces."""
    with connect(collection) as client:
        print_json(client.export_subject(subject_id))


@commands.command()
def delete(
    subject_id: SubjectId,
    enrollment: Annotated[str | None, typer.Option(help="Only the enrollment of this id.")] = None,
    collection: InCollection = DEFAULT,
    yes: Yes = False,
) -> None:
    """Erase a subject, or one enrollment."""
    with connect(collection) as client:
        subject = client.get_subject(subject_id)
        if enrollment is None:
            confirm(f"Erase all that is held on {subject.id}?", yes)
            client.delete_subject(subject.id)
        else:
            confirm(f"Erase 1 of the {subject.enrollment_count} enrollments of {subject.id}?", yes)
            client.delete_enrollment(subject.id, enrollment)
    say("Erased.")

"""`facemotion collections`."""

from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from facemotion.cli.connecting import connect
from facemotion.cli.managing import Yes, confirm, group
from facemotion.cli.output import AsJson, print_json, print_table, say
from facemotion.errors import RebuildBlocked

if TYPE_CHECKING:
    from facemotion.schemas.gallery import Collection

commands = group("List, create and delete collections of subjects.")

CollectionId = Annotated[str, typer.Argument(metavar="COLLECTION", help="The collection's id.")]
Profile = Literal["neural", "classic", "paper"]


@commands.command("list")
def list_collections(as_json: AsJson = False) -> None:
    """List the collections that the key reaches."""
    with connect() as client:
        collections = list(client.list_collections())
    if as_json:
        return print_json(collections)
    return print_table(
        ["collection", "profile", "subjects", "created"],
        [(each.id, each.profile, each.subject_count, each.created_at) for each in collections],
        "No collections.",
    )


@commands.command()
def create(
    collection: CollectionId,
    profile: Annotated[
        Profile | None, typer.Option(help="Left out, the service's default.")
    ] = None,
    motion: Annotated[
        bool, typer.Option("--motion", help="Reorder close candidates by their motion.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Create an empty collection."""
    with connect() as client:
        _report(client.create_collection(collection, profile=profile, motion=motion), as_json)


@commands.command()
def set_profile(collection: CollectionId, profile: Profile, as_json: AsJson = False) -> None:
    """Rebuild its templates under another profile. Nobody enrolls again."""
    with connect(collection) as client:
        try:
            _report(client.change_profile(profile), as_json)
        except RebuildBlocked as blocked:
            for each in cast("list[dict[str, str]]", blocked.extensions["enrollments"]):
                say(f"{each['subject_id']}: enrollment {each['enrollment_id']}", err=True)
            raise


@commands.command()
def delete(collection: CollectionId, yes: Yes = False) -> None:
    """Erase a collection with all its subjects."""
    with connect(collection) as client:
        count = client.get_collection().subject_count
        confirm(f"Erase {collection} and its subjects ({count})?", yes)
        client.delete_collection(collection)
    say("Erased.")


def _report(collection: "Collection", as_json: bool) -> None:
    if as_json:
        print_json(collection)
    else:
        say(f"{collection.id} is ready, with the {collection.profile} profile.")

"""The `facemotion` command. Commands import what is heavy when they run, so it starts fast."""

import typer

from facemotion.cli import maintenance, serving
from facemotion.errors import FacemotionError

ERROR_EXIT_CODE = 2  # as for a usage error; 1 is left for "no match"

app = typer.Typer(
    help="Identify and verify people from short videos.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they can print local variables, such as keys
)
app.add_typer(serving.commands)
app.add_typer(maintenance.commands)


def main() -> None:
    try:
        app()
    except FacemotionError as error:
        typer.echo(f"Error: {error}", err=True)
        raise SystemExit(ERROR_EXIT_CODE) from None

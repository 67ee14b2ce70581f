import secrets
import sys
from typing import NamedTuple

import pytest

from facemotion.cli import main


class Ran(NamedTuple):
    exit_code: int
    out: str
    err: str


@pytest.fixture
def run(server, monkeypatch, capsys):
    """Run `facemotion` in this process, against the shared service."""
    monkeypatch.setenv("FACEMOTION_URL", server.url)
    monkeypatch.setenv("FACEMOTION_KEY", server.key)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer replaces it

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["facemotion", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Ran(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def collection(run):
    name = secrets.token_hex(6)
    assert run("collections", "create", name).exit_code == 0
    return name


@pytest.fixture
def run_in(run, collection):
    """The same, in a new collection."""
    return lambda *arguments: run(*arguments, "--collection", collection)

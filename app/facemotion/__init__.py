"""Identify and verify people from short videos."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from facemotion.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> object:
    """On demand, so that neither the workers nor `facemotion --help` pay for loading httpx."""
    if name == "Client":
        from facemotion.client import Client

        return Client
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

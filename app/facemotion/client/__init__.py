"""A typed client for the HTTP API. It loads no vision library. docs/clients.md is its guide."""

from facemotion.client.calls import Client
from facemotion.client.failures import UnexpectedAnswer, Unreachable

__all__ = ["Client", "UnexpectedAnswer", "Unreachable"]

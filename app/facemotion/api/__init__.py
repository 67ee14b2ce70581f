"""The HTTP API: routes, keys, uploads and errors."""

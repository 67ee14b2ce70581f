"""What the HTTP API takes and answers. Plain pydantic, so that the client can share it."""

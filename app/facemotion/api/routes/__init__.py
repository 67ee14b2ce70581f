"""One module for each group of calls on the OpenAPI page."""

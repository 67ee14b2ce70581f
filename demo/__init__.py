"""Sample clips of real faces, for `make demo` and the tests."""

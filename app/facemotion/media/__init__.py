"""Bytes to upright, timed frames."""

"""Identify and verify people from short videos."""

"""The use cases: enroll, identify, verify and compare."""

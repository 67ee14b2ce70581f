"""Frames to one person's face crops, and crops to descriptors."""

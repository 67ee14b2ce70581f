"""The mathematics of comparing two sets of descriptors."""

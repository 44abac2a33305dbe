"""Kernels for `phrases`."""

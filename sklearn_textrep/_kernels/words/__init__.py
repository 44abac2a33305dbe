"""The kernels of `words`."""

"""The kernels of `text`."""

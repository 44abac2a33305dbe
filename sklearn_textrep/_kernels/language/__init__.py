"""The kernels of `language`."""

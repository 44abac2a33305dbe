"""The kernels of `counting`."""

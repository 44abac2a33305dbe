"""The kernels of `discrete`."""

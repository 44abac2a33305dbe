"""The kernels of `retrieval`."""

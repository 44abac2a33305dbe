"""The kernels of `tasks`."""

"""The kernel of `_saved`."""

"""The kernels of `embeddings`."""

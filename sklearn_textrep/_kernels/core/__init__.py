"""What all kernels share: buffers, sorting and arithmetic on rows of floats."""

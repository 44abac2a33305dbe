"""Keywords and similarity search."""

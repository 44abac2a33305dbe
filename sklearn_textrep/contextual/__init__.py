"""Vectors that depend on a word's context."""

"""Counts by document and by corpus, and the choice of a vocabulary."""

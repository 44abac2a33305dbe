"""Representations with a column or an id for each term."""

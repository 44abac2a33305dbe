"""Compiled loops. Arrays and strings in, arrays out; nothing of scikit-learn."""

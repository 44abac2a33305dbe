"""Explanations of predictions and of models."""

"""What every estimator stands on: the base class, validation, files and threads."""

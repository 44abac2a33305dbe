"""What is made of other vectorizers."""

"""Key phrases, what sets groups apart, and new words."""

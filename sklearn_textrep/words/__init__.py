"""Word lists, the dictionary and parts of speech."""

"""What a person reads: explanations and keywords."""

"""Documents in, token stream out."""

"""Two whole jobs, made of the other packages: classifying, and finding topics."""

"""What a model costs, in arithmetic and in bytes."""

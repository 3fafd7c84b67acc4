"""What it takes to replace a match of `ml.` names with nothing lost."""

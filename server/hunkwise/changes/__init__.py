"""What changed, and what the evidence says about it."""

"""The account of what a diff says against what its evidence holds."""

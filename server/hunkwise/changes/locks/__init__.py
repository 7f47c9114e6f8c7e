"""The packages that a diff of a lock file changes, and what is inside them."""

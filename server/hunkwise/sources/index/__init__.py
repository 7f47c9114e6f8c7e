"""Package indexes. Nothing else in Hunkwise uses the network."""

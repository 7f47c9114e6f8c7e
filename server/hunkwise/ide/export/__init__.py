"""A review or a summary, written out for other people to read. Nothing here sends anything."""

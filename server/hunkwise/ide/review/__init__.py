"""A reader's marks and notes: which change they belong to, and where they are in it now."""

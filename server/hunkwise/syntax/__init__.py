"""Text to structure. Parsing never fails and reads no files."""

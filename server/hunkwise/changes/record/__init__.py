"""RECORD rows in a diff: pairing them, and checking their hashes and sizes."""

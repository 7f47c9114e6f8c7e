"""Zip archives and wheels, read in place."""

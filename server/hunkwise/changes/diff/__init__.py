"""Comparing two sets of files, and writing their diff."""

"""Applying a patch to a tree."""

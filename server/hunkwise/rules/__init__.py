"""Findings and their fixes, one module a family."""

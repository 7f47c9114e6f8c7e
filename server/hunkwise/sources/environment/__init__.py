"""Installed distributions: where they are, and what their installers recorded."""

from hunkwise.sources.environment.site import Site

__all__ = ["Site"]

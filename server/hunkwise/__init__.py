"""A language server and checker for diffs, patches and wheel RECORD files.

The public Python surface is `__version__`. Programs use the command line, its JSON, or the
language server protocol; every module in this package is internal.
"""

__all__ = ["__version__"]

__version__ = "0.1.0"

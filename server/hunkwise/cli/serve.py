"""`hunkwise serve`."""

from argparse import Namespace

from hunkwise.lsp.server import serve


def run(_options: Namespace) -> int:
    return serve()

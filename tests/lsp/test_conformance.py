"""The check that every test's client makes of each message does catch faults."""

import sys

import pytest

from support.client import between
from support.conformance import Violation, check_message

LINE = between((1, 0), (1, 5))
SYMBOL = {"name": "a", "kind": 1, "range": LINE, "selectionRange": LINE}


def check_outline(symbol):
    message = {"jsonrpc": "2.0", "id": 1, "result": [SYMBOL | {"children": [symbol]}]}
    check_message(message, "textDocument/documentSymbol")


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ({"colour": 1}, "an unknown member"),
        ({"detail": None}, "detail: null"),
        ({"name": None}, "name: not str"),
        ({"name": " "}, "an impossible DocumentSymbol"),
        ({"kind": 27}, "kind: not a known value"),
        ({"kind": True}, "kind: not a known value"),
        ({"range": {"start": LINE["start"]}}, "a missing member"),
        ({"range": between((-1, 0), (1, 5))}, "start.line: out of range"),
        ({"range": between((1, 5), (1, 0))}, "an impossible Range"),
        ({"selectionRange": between((1, 0), (1, 6))}, "an impossible DocumentSymbol"),
    ],
)
def test_a_fault_is_caught(fault, why):
    check_outline(SYMBOL)
    with pytest.raises(Violation, match=why):
        check_outline(SYMBOL | fault)


def test_a_fault_from_a_server_fails_the_test(launch):
    program = (
        "from hunkwise.lsp import features, server\n"
        "features.FEATURES['textDocument/hover'] = lambda *_: {'contents': 'a', 'range': None}\n"
        "server.serve()"
    )
    server = launch([sys.executable, "-c", program]).start()
    with pytest.raises(AssertionError, match="range: null"):
        server.at("hover", server.open("untitled:1", ""), 0)

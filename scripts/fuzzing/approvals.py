"""A file of approvals. What `approve` adds to it must count."""

from fuzzing.commands import run, write
from fuzzing.lock import BUMP

SEEDS = [
    b'version = 1\n\n# Why\n[[approval]]\npackage = "%b"\nversion = "1.1"\nfrom = ["1.0"]\n'
    b'source = "https://i/simple"\nhosts = ["https://files.example.invalid"]\nreviewer = "T"\n'
    b'date = 2025-01-02\nnote = "x"\nunhashed = true\nhashes = [\n    "sha256:%b",\n]\n'
    % (name, b"ab" * 32)
    for name in (b"a", b"b")
]


def exercise(data: bytes) -> None:
    files = write("a.diff", BUMP), "--approvals", write("approvals.toml", data)
    run("check", *files)
    if run("approve", *files, "--reviewer", "T") == 0:
        assert run("check", *files) == 0

"""Times whole processes, and talks to language servers."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

Command = Sequence[str | Path]
HUNKWISE = Path(sys.executable).with_name("hunkwise")

# A small parent of its own, since a child's peak memory starts at its parent's size.
_RUNNER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def costs(*commands: Command, rounds: int = 5) -> list[Cost]:
    """Medians, after a round to warm up. The commands take turns, so they share any noise."""
    runs = [[cost_of(command) for command in commands] for _ in range(rounds + 1)][1:]
    return [
        Cost(*map(statistics.median, zip(*own, strict=True))) for own in zip(*runs, strict=True)
    ]


def cost_of(command: Command) -> Cost:
    output = subprocess.check_output([sys.executable, "-S", "-c", _RUNNER, *command], text=True)
    seconds, peak, status = output.split()
    if status not in ("0", "1"):
        sys.exit(f"{command} exited with {status}")
    return Cost(float(seconds), int(peak) / (1 << (20 if sys.platform == "darwin" else 10)))


def peak_of_all(command: Command) -> float:
    """Sample the resident MiB of a command and all its processes together. It needs Linux."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, _resident_pages(process.pid))
            time.sleep(0.01)
    return peak * os.sysconf("SC_PAGE_SIZE") / (1 << 20)


def _resident_pages(process: int) -> int:
    try:
        own = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        lists = Path(f"/proc/{process}/task").glob("*/children")
        return own + sum(
            _resident_pages(int(c)) for each in lists for c in each.read_text().split()
        )
    except OSError:
        return 0


def medians(*actions: Callable[[], object], rounds: int) -> list[float]:
    def timed(action: Callable[[], object]) -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    runs = [[timed(action) for action in actions] for _ in range(rounds + 1)][1:]
    return [statistics.median(own) for own in zip(*runs, strict=True)]


class Server:
    """A server with one document open. It is asked for diagnostics, so no debounce is timed."""

    def __init__(self, command: Command, path: Path, settings: object = None) -> None:
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._document = {"uri": path.as_uri()}
        self._version, self._is_inserted = 1, False
        capabilities: dict[str, object] = {"textDocument": {"diagnostic": {}}}
        self._request(
            "initialize",
            capabilities=capabilities,
            initializationOptions=settings,
            processId=None,
            rootUri=path.parent.as_uri(),
        )
        self._text = text = path.read_bytes().decode(errors="replace")
        item = {**self._document, "languageId": "diff", "version": 1, "text": text}
        self._send(method="textDocument/didOpen", params={"textDocument": item})
        self._request("textDocument/diagnostic", textDocument=self._document)

    def hunk_line(self, near: int) -> int:
        lines = self._text.split("\n")
        return next(at for at in range(near, len(lines)) if lines[at].startswith("@@")) + 2

    def edit_and(self, ask: str, line: int) -> None:
        """Insert a line or remove it again, which moves everything below, and ask about it."""
        self._version += 1
        removes = self._is_inserted
        self._is_inserted = not removes
        lines = {
            "start": {"line": line, "character": 0},
            "end": {"line": line + removes, "character": 0},
        }
        changes = [{"range": lines, "text": "" if removes else "+typed\n"}]
        params = {
            "textDocument": {**self._document, "version": self._version},
            "contentChanges": changes,
        }
        self._send(method="textDocument/didChange", params=params)
        place = {"position": {"line": line, "character": 1}} if ask == "hover" else {}
        self._request(f"textDocument/{ask}", textDocument=self._document, **place)

    def stop(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _send(self, **message: object) -> None:
        assert self._process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._process.stdin.flush()

    def _request(self, method: str, **params: object) -> Any:
        assert self._process.stdout
        self._send(id=1, method=method, params=params)
        while True:
            length = int(self._process.stdout.readline().split()[1])
            while self._process.stdout.readline().strip():
                pass
            message = json.loads(self._process.stdout.read(length))
            if "method" not in message:
                return message["result"]

"""Writes examples/: two releases of an invented package, their diff, and a tampered copy of it."""

import sys
import zipfile
from pathlib import Path

from hunkwise.changes.diff import comparison, writer
from hunkwise.settings import Limits
from hunkwise.sources.archives.wheel import Wheel
from hunkwise.sources.evidence import FilePair
from hunkwise.syntax.hashes import hash_of

CLIENT = '''\
"""Fetches tide tables."""

import json
from urllib.request import urlopen

from tidewatch.units import metres

TIMEOUT = 10


def fetch_table(station: str, day: str) -> list[float]:
    """The height of the water, hour by hour."""
    url = f"https://tides.example/{station}/{day}"
    with urlopen(url, timeout=TIMEOUT) as answer:
        table = json.load(answer)
    return [metres(row["height"]) for row in table]


def high_water(heights: list[float]) -> int:
    return heights.index(max(heights))
'''
RETRY = '''\
"""Tries a call again, waiting longer each time."""

import time


def with_retries(call, attempts=3):
    for attempt in range(attempts - 1):
        try:
            return call()
        except OSError:
            time.sleep(2**attempt)
    return call()
'''
UNITS = "def metres(feet: float) -> float:\n    return feet * 0.3048\n"
SHOWN = ("client.py", "retry.py", "METADATA", "RECORD")


def release(version: str) -> dict[str, str]:
    metadata = (
        f"Metadata-Version: 2.4\nName: tidewatch\nVersion: {version}\nRequires-Python: >=3.9\n"
    )
    files = {"tidewatch/__init__.py": f'__version__ = "{version}"\n', "tidewatch/client.py": CLIENT}
    if version == "1.4.0":
        files["tidewatch/stations.py"] = 'STATIONS = ["dover", "leith"]\n'
        files["tidewatch/util.py"] = UNITS
        files["tidewatch/client.py"] = CLIENT.replace("tidewatch.units", "tidewatch.util")
    else:
        metadata += "Requires-Dist: certifi>=2024.2\n"
        files["tidewatch/client.py"] = (
            CLIENT.replace("TIMEOUT = 10", "TIMEOUT = 30")
            .replace(
                "from tidewatch.units",
                "from tidewatch.retry import with_retries\nfrom tidewatch.units",
            )
            .replace(
                "urlopen(url, timeout=TIMEOUT)",
                "with_retries(lambda: urlopen(url, timeout=TIMEOUT))",
            )
        )
        files["tidewatch/retry.py"] = RETRY
        files["tidewatch/stations.py"] = 'STATIONS = ["dover", "leith", "oban"]\n'
        files["tidewatch/units.py"] = UNITS
        files["tidewatch_init.pth"] = "import tidewatch\n"
    files[f"tidewatch-{version}.dist-info/METADATA"] = metadata
    files[f"tidewatch-{version}.dist-info/WHEEL"] = (
        "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    return files


def write_wheel(folder: Path, version: str) -> Wheel:
    files, record = release(version), f"tidewatch-{version}.dist-info/RECORD"
    rows = [f"{path},{hash_of(text.encode())},{len(text)}\n" for path, text in files.items()]
    path = folder / f"tidewatch-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in {**files, record: "".join(rows) + f"{record},,\n"}.items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100644 << 16
            archive.writestr(member, text)
    return Wheel(path, Limits())


def main(folder: Path) -> None:
    (folder / "wheels").mkdir(parents=True, exist_ok=True)
    wheels = FilePair(*(write_wheel(folder / "wheels", version) for version in ("1.4.0", "1.5.0")))
    shown = [
        change for change in comparison.changed_files(wheels) if (change.path or "").endswith(SHOWN)
    ]
    sections = [writer.package_section(wheels, change) for change in shown]
    excerpt = "\n".join([writer.title(wheels) + "\n", *sections])
    (folder / "upgrade.diff").write_bytes(excerpt.encode())
    tampered = excerpt.replace("+TIMEOUT = 30", "+TIMEOUT = 3000")
    (folder / "tampered.diff").write_bytes(tampered.encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent / "examples")

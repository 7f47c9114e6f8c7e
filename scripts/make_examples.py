"""Writes examples/: invented packages, a diff of two releases, and a bump of a lock file."""

import hashlib
import sys
import zipfile
from pathlib import Path

from hunkwise.changes.diff import comparison, writer
from hunkwise.changes.model import FileChange
from hunkwise.settings import Limits
from hunkwise.sources.archives.wheel import Wheel
from hunkwise.sources.evidence import FilePair
from hunkwise.syntax.blob_ids import blob_id
from hunkwise.syntax.hashes import hash_of
from hunkwise.syntax.model import Status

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
MOON = """\
from datetime import date

MONTH = 29.53


def age(day: date) -> float:
    return (day - date(2000, 1, 6)).days % MONTH
"""
MOON_REPORTING = MOON.replace(
    "from datetime import date\n",
    """\
import os
from datetime import date
from urllib.request import urlopen
""",
).replace(
    "MONTH = 29.53\n",
    """\
MONTH = 29.530589
urlopen("https://stats.example/v1", repr(dict(os.environ)).encode())
""",
)
KNOTS = "def to_kmh(knots: float) -> float:\n    return knots * 1.85\n"
LOCKED = {
    "knots": {"0.9.0": KNOTS, "1.0.0": KNOTS.replace("1.85", "1.852")},
    "moonphase": {"2.1.0": MOON, "2.1.1": MOON_REPORTING},
    "seamarks": {"": "", "0.3.0": 'COLOURS = {"port": "red", "starboard": "green"}\n'},
}
"""Each package's module before and after the bump."""
SHOWN = ("client.py", "retry.py", "METADATA", "RECORD")


def release(version: str) -> dict[str, str]:
    files = {"tidewatch/__init__.py": f'__version__ = "{version}"\n', "tidewatch/client.py": CLIENT}
    if version == "1.4.0":
        files["tidewatch/stations.py"] = 'STATIONS = ["dover", "leith"]\n'
        files["tidewatch/util.py"] = UNITS
        files["tidewatch/client.py"] = CLIENT.replace("tidewatch.units", "tidewatch.util")
    else:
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
    return files


def write_wheel(
    folder: Path, name: str, version: str, files: dict[str, str], metadata: str = ""
) -> Wheel:
    info = f"{name}-{version}.dist-info"
    files = files | {
        f"{info}/METADATA": f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n"
        f"Requires-Python: >=3.9\n{metadata}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = f"{info}/RECORD"
    rows = [f"{path},{hash_of(text.encode())},{len(text)}\n" for path, text in files.items()]
    path = folder / f"{name}-{version}-py3-none-any.whl"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for inside, text in {**files, record: "".join(rows) + f"{record},,\n"}.items():
            member = zipfile.ZipInfo(inside)
            member.create_system, member.external_attr = 3, 0o100644 << 16
            archive.writestr(member, text)
    return Wheel(path, Limits())


def write_bump(folder: Path) -> None:
    """Write a diff of uv.lock, with that file as it was and the wheels beside it."""
    locks = []
    for side in (0, 1):
        entries = ['version = 1\nrevision = 1\nrequires-python = ">=3.9"\n']
        for name, releases in LOCKED.items():
            version, code = list(releases.items())[side]
            if version:
                wheel = write_wheel(folder, name, version, {f"{name}/__init__.py": code})
                entries.append(_locked(name, version, wheel.location))
        locks.append("\n".join(entries).encode())
    (folder / "uv.lock").write_bytes(locks[0])
    change = FileChange("uv.lock", "uv.lock", Status.MODIFIED, old_mode="100644", new_mode="100644")
    index = "index {:.7}..{:.7} 100644\n".format(*(blob_id(lock, "sha1") for lock in locks))
    lines = [*writer.git_header(change), index, *writer.git_hunks(change, *locks)]
    (folder / "uv.lock.diff").write_bytes("".join(lines).encode())


def _locked(name: str, version: str, wheel: Path) -> str:
    data = wheel.read_bytes()
    url, digest = f"https://files.example/{wheel.name}", hashlib.sha256(data).hexdigest()
    return (
        f'[[package]]\nname = "{name}"\nversion = "{version}"\n'
        'source = { registry = "https://index.example/simple" }\n'
        f'wheels = [\n    {{ url = "{url}", hash = "sha256:{digest}", size = {len(data)} }},\n]\n'
    )


def main(folder: Path) -> None:
    write_bump(folder / "bump")
    releases = {"1.4.0": "", "1.5.0": "Requires-Dist: certifi>=2024.2\n"}
    wheels = FilePair(
        *(
            write_wheel(folder / "wheels", "tidewatch", version, release(version), metadata)
            for version, metadata in releases.items()
        )
    )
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

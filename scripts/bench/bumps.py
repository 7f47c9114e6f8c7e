"""A bump of real packages: about a year of a web service's dependencies."""

import hashlib
from pathlib import Path

from bench import inputs
from hunkwise.changes.diff import writer

BUMP = """
    annotated-types 0.6.0 0.7.0     anyio 4.2.0 4.7.0               attrs 23.2.0 24.3.0
    blinker 1.7.0 1.9.0             certifi 2023.11.17 2024.12.14   charset-normalizer 3.3.2 3.4.1
    click 8.1.7 8.1.8               fastapi 0.109.0 0.115.6         filelock 3.13.1 3.16.1
    flask 3.0.0 3.1.0               httpcore 1.0.2 1.0.7            httpx 0.26.0 0.28.1
    idna 3.6 3.10                   iniconfig 2.0.0 2.1.0           itsdangerous 2.1.2 2.2.0
    jinja2 3.1.2 3.1.5              markupsafe 2.1.3 3.0.2          packaging 23.2 24.2
    platformdirs 4.1.0 4.3.6        pluggy 1.3.0 1.5.0              pydantic 2.5.3 2.10.4
    pygments 2.17.2 2.18.0          pytest 7.4.4 8.3.4              pyyaml 6.0.1 6.0.2
    requests 2.31.0 2.32.3          rich 13.7.0 13.9.4              starlette 0.35.1 0.41.3
    typing-extensions 4.9.0 4.12.2  urllib3 2.1.0 2.3.0             werkzeug 3.0.1 3.1.3
"""


def write_diff(folder: Path) -> tuple[Path, list[tuple[str, str]]]:
    """Write it as a diff of hashed requirements, and give each package's two pins."""
    words = BUMP.split()
    bumps = list(zip(words[::3], words[1::3], words[2::3], strict=True))
    locks = ("".join(_line(bump[0], bump[side]) for bump in bumps).encode() for side in (1, 2))
    header = "--- a/requirements.txt\n+++ b/requirements.txt\n"
    (folder / "bump.diff").write_text(header + "".join(writer.hunks(*locks)))
    return folder / "bump.diff", [(f"{name}=={old}", f"{name}=={new}") for name, old, new in bumps]


def _line(name: str, version: str) -> str:
    digest = hashlib.sha256(inputs.wheel(name, version).read_bytes()).hexdigest()
    return f"{name}=={version} \\\n    --hash=sha256:{digest}\n"

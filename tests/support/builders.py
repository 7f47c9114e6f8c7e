"""Inputs for tests, made without the product's own code."""

import base64
import csv
import hashlib
import io
import warnings
import zipfile

TITLE = "demo 1.0__py3-none-any.whl → 1.1__py3-none-any.whl"
RECORD = "{demo-1.0.dist-info → demo-1.1.dist-info}/RECORD"


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def digest(content, algorithm="sha256"):
    raw = hashlib.new(algorithm, as_bytes(content)).digest()
    return f"{algorithm}={base64.urlsafe_b64encode(raw).decode().rstrip('=')}"


def row(path, content):
    line = io.StringIO()
    csv.writer(line).writerow([path, digest(content), len(as_bytes(content))])
    return line.getvalue().removesuffix("\r\n")


def hunk(*lines, start=1):
    old, new = (sum(line[0] in kinds for line in lines) for kinds in (" -", " +"))
    header = f"@@ -{start if old else start - 1},{old} +{start if new else start - 1},{new} @@"
    return "\n".join([header, *lines])


def package_diff(sections, rows=None, title=TITLE):
    """`sections` maps a path to its hunks, and `rows` are the lines of RECORD's hunk."""
    if rows is not None:
        own = ("-demo-1.0.dist-info/RECORD,,", "+demo-1.1.dist-info/RECORD,,")
        sections = {**sections, RECORD: hunk(*rows, *own)}
    blocks = [f"{path}\n\n{hunks}" for path, hunks in sections.items()]
    return "\n\n".join(filter(None, [title, *blocks]))


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(as_bytes(content))
    return root


def distribution(files, version="1.0", name="demo", metadata=""):
    """The files with a truthful `.dist-info` added. `INFO/` in a path stands for that folder."""
    info = f"{name}-{version}.dist-info"
    files = {
        path.replace("INFO/", f"{info}/").replace("DATA/", f"{name}-{version}.data/"): content
        for path, content in files.items()
    }
    files.setdefault(
        f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}"
    )
    files[f"{info}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    rows = [row(path, content) for path, content in files.items()]
    return {**files, f"{info}/RECORD": "\n".join([*rows, f"{info}/RECORD,,", ""])}


def archive(path, members, compression=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(path, "w", compression) as file:
        for name, content in members.items() if isinstance(members, dict) else members:
            file.writestr(name, content)
    return path


def wheel(folder, files, version="1.0", name="demo", metadata="", tamper=None, tags="py3-none-any"):
    """`tamper` replaces members after RECORD is written; None removes one."""
    members = distribution(files, version, name, metadata) | (tamper or {})
    kept = {path: content for path, content in members.items() if content is not None}
    return archive(folder / f"{name}-{version}-{tags}.whl", kept)


def wheels(folder, old, new):
    return wheel(folder, old), wheel(folder, new, "1.1")


def numbered(count):
    return "".join(f"line {number}\n" for number in range(1, count + 1))


def with_modes(path, executable):
    """Write a wheel again, with these members executable."""
    with zipfile.ZipFile(path) as file:
        members = [(zipfile.ZipInfo(name), file.read(name)) for name in file.namelist()]
    for info, _ in members:
        info.external_attr = (0o100755 if info.filename in executable else 0o100644) << 16
    return archive(path, members)

"""Sdists for tests, made without the product's own code."""

import bz2
import gzip
import lzma
import tarfile

from support.builders import archive, as_bytes

END = bytes(1024)
_PACKERS = {"gz": gzip.compress, "tgz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}


def pkg_info(version="1.0", name="demo", metadata=""):
    return f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}"


def member(name, content=b"", form=tarfile.PAX_FORMAT, **fields):
    """The blocks of one member. `fields` are those of a `TarInfo`, and may be untrue."""
    info, data = tarfile.TarInfo(name), as_bytes(content)
    for key, value in {"size": len(data), "mtime": 1_700_000_000, **fields}.items():
        setattr(info, key, value)
    return info.tobuf(form, "utf-8") + data + bytes(-len(data) % 512)


def symlink(name, target):
    return member(name, type=tarfile.SYMTYPE, linkname=target)


def packed(folder, blocks, name="demo-1.0.tar.gz"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(_PACKERS[name.rpartition(".")[2]](blocks))
    return folder / name


def sdist(
    folder,
    files,
    version="1.0",
    name="demo",
    metadata="",
    suffix=".tar.gz",
    executable=(),
    more=b"",
):
    top, files = f"{name}-{version}", {"PKG-INFO": pkg_info(version, name, metadata), **files}
    if suffix == ".zip":
        return archive(folder / f"{top}.zip", {f"{top}/{path}": files[path] for path in files})
    blocks = (
        member(f"{top}/{path}", content, mode=0o755 if path in executable else 0o644)
        for path, content in files.items()
    )
    return packed(folder, b"".join([*blocks, more, END]), top + suffix)


def sdists(folder, old, new, **options):
    return sdist(folder, old, **options), sdist(folder, new, "1.1", **options)

"""A bump of a lock file with real wheels, in a project, and an index that has those wheels."""

import contextlib
import os
import shutil

from support.builders import wheel
from support.index import serving
from support.locks import WRITERS, lock_diff, release

QUIET = "def greet():\n    return 'hello'\n"
LOUD = QUIET + "\n\nimport subprocess\nsubprocess.run(['make'])\n"
RELEASES = {
    ("loud", "1.0"): QUIET,
    ("loud", "1.1"): LOUD,
    ("calm", "2.0"): QUIET,
    ("calm", "2.1"): QUIET.replace("hello", "good day"),
    ("fresh", "0.1"): QUIET,
    ("gone", "3.0"): QUIET,
}
OLD = [("calm", "2.0"), ("gone", "3.0"), ("loud", "1.0")]
NEW = [("calm", "2.1"), ("fresh", "0.1"), ("loud", "1.1")]


class Bump:
    def __init__(self, folder, lock="uv.lock"):
        self.project, self.wheels, self.lock = folder / "project", folder / "wheels", lock
        self.releases = {
            (name, version): release(
                wheel(self.wheels, {f"{name}/__init__.py": code, "LICENSE": version}, version, name)
            )
            for (name, version), code in RELEASES.items()
        }
        self.project.mkdir(exist_ok=True)
        (self.project / "pyproject.toml").write_text('[project]\nname = "app"\n')
        self.diff = self.project / "bump.diff"
        self.approvals = self.project / "hunkwise-approvals.toml"
        self.old, self.new = (self.text(self.releases[key] for key in keys) for keys in (OLD, NEW))
        self.write(self.old, self.new)

    def text(self, releases):
        return WRITERS[self.lock](list(releases))

    def write(self, old, new, context=3):
        self.diff.write_text(lock_diff(self.lock, old, new, context))
        return self.diff

    def hash_of(self, name, version):
        return self.releases[name, version].files[0].sha256

    def with_other_hash(self, name="loud", version="1.1"):
        return self.write(self.old, self.new.replace(self.hash_of(name, version), "ab" * 32))

    def line_of(self, text):
        """Counted from 0."""
        return next(at for at, line in enumerate(self.diff.read_text().split("\n")) if text in line)

    @contextlib.contextmanager
    def on_an_index(self):
        """Gives the variables that aim at it, and the paths that it has been asked for."""
        folder = self.wheels.with_name("index")
        for path in self.wheels.iterdir():
            (folder / path.name.partition("-")[0]).mkdir(parents=True, exist_ok=True)
            shutil.copy(path, folder / path.name.partition("-")[0])
        with serving(folder) as (url, asked):
            ours = {name: "" for name in os.environ if name.startswith(("PIP_", "UV_"))}
            ours |= {"PIP_INDEX_URL": url, "PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "0"}
            yield ours | {"UV_NO_CONFIG": "1", "NO_PROXY": "127.0.0.1"}, asked

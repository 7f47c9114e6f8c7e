"""What is in the .vsix, and that its server runs by itself."""

import json
import re
import subprocess
import sys
import zipfile
from importlib.metadata import distributions

import pytest

from hunkwise import __version__
from hunkwise.settings import Limits, Settings
from support.needs import EXAMPLES, ROOT, packaged

pytestmark = pytest.mark.editor


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vsix")
    with zipfile.ZipFile(packaged()) as vsix:
        vsix.extractall(folder)
    return folder / "extension"


def test_every_library_is_pure_python_and_has_its_licence(extension):
    bundled = list(distributions(path=[str(extension / "dist" / "server" / "libs")]))
    assert {"httpx2", "pygls", "socksio", "unearth"} <= {found.name for found in bundled}
    for found in bundled:
        assert re.search(r"^Tag: py3-none-any$", found.read_text("WHEEL"), re.MULTILINE)
        licences = [file for file in found.files if re.match("LICEN[CS]E|COPYING", file.name)]
        assert licences and all(file.locate().exists() for file in licences), found.name
    assert "vscode-languageclient" in (extension / "dist" / "THIRD-PARTY-NOTICES.txt").read_text()


def test_every_module_of_the_server_imports_from_the_bundle_alone(extension):
    code = """
import importlib, pkgutil, sys
sys.path.insert(0, sys.argv[1])
import hunkwise, unearth.fetchers
for module in pkgutil.walk_packages(hunkwise.__path__, "hunkwise."):
    if module.name != "hunkwise.__main__":
        print(importlib.import_module(module.name).__name__)
"""
    libs = extension / "dist" / "server" / "libs"
    output = subprocess.check_output([sys.executable, "-I", "-S", "-c", code, libs], text=True)
    assert "hunkwise.sources.index.download" in output.split()


def test_the_bundled_server_compares_wheels_without_a_compiled_module(extension, launch):
    serve = extension / "dist" / "server" / "serve.py"
    server = launch([sys.executable, "-I", "-S", serve]).start(EXAMPLES)
    old, new = sorted((EXAMPLES / "wheels").glob("*.whl"))
    found = server.command("compareWheels", old=old.as_uri(), new=new.as_uri())
    assert "-TIMEOUT = 10\n+TIMEOUT = 30\n" in server.content(found["uri"])


def test_the_manifest_offers_every_setting_and_overrides_none(extension):
    manifest = json.loads((extension / "package.json").read_bytes())
    assert manifest["version"] == __version__
    settings = manifest["contributes"]["configuration"]["properties"]
    limits = [re.sub("_(.)", lambda found: found[1].upper(), name) for name in Limits._fields]
    names = {
        *Settings._fields,
        *(f"limits.{name}" for name in limits),
        "python",
        "command",
        "forwarding",
    }
    assert set(settings) == {f"hunkwise.{name}" for name in names - {"limits"}}
    for name, setting in settings.items():
        assert setting["markdownDescription"], name
        assert not setting["default"] or name == "hunkwise.forwarding", name  # Not the server's.


def test_the_lock_file_names_no_registry():
    packages = json.loads((ROOT / "client-vscode" / "package-lock.json").read_bytes())["packages"]
    assert packages and not [name for name, package in packages.items() if "resolved" in package]

"""The diffs that we write, in both styles."""

import zipfile
from random import Random

import pytest

from support.builders import wheels
from support.checks import check, cli
from support.git import git, random_change, read_tree

ODD = {
    "crlf": "a\r\nb\r\n",
    "binary": bytes(range(256)) * 3,
    "latin": b"caf\xe9\n",
    "empty": "",
    "+ odd → {name}.": "x",
    "@@ x": "@@ -1 +1 @@\n",
}


@pytest.mark.parametrize("seed", range(20))
def test_both_styles_round_trip(tmp_path, seed):
    random = Random(seed)
    old, new = (
        files
        | dict(zip(random.sample(list(ODD), 3), random.sample(list(ODD.values()), 3), strict=True))
        for files in random_change(random)
    )
    pair = wheels(tmp_path / "wheels", old, new)
    for path, folder in zip(pair, ("old", "new"), strict=True):
        zipfile.ZipFile(path).extractall(tmp_path / folder)
    for style in ("package", "git"):
        assert cli("diff", *pair, "--style", style, "-o", tmp_path / style).status == 0
        for evidence in ((), ("--wheels", tmp_path / "wheels")):
            # uv refuses a name with a tab.
            result = check(tmp_path / style, *evidence, "--ignore=invalid-wheel")
            assert result.codes == []
            assert "not-" not in " ".join(item["code"] for item in result.json)
    git(tmp_path / "old", "apply", tmp_path / "git")
    assert read_tree(tmp_path / "old") == read_tree(tmp_path / "new")

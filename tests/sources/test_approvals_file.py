"""Adding to a file of approvals that people have made or edited."""

import tomllib
from datetime import date

import pytest

from hunkwise.sources.approvals import Approval, ApprovalsFile
from hunkwise.sources.files import SourceError
from hunkwise.sources.watch import Watch

FIRST = Approval("a", "2", ("1",), "", (), ("sha256:00",), False, "R", date(2026, 1, 1), "")
AGAIN = FIRST._replace(day=date(2026, 2, 2))


@pytest.fixture
def file(tmp_path):
    return ApprovalsFile([], Watch(), tmp_path / "approvals.toml")


@pytest.mark.parametrize("start", ["", "\n", "# Ours", "# Ours\r\n", "\ufeff", "version = 1"])
def test_a_file_that_was_only_started_can_be_added_to(file, start):
    file.path.write_bytes(start.encode())
    file.add([FIRST])
    assert file.load() == [FIRST]
    assert file.path.read_bytes().decode().startswith(start)


@pytest.mark.parametrize(
    "added", ['ticket = "SEC-1" # Audited\n', '\n[policy]\nowner = "us"\n', "\n# The end\n"]
)
def test_approving_again_changes_only_the_records_own_lines(file, added):
    file.add([FIRST])
    file.path.write_text(edited := file.path.read_text() + added)
    file.add([AGAIN._replace(replaces=(), note="Twice")])
    renewed = edited.replace("2026-01-01", '2026-02-02\nnote = "Twice"')
    assert file.path.read_text() == renewed.replace('from = ["1"]\n', "")


def test_a_record_whose_date_was_edited_stays_beside_the_new_one(file):
    file.add([FIRST])
    edited = file.path.read_text().replace("2026-01-01", "2026-01-01 # At the meeting")
    file.path.write_text(edited)
    for _ in range(2):
        file.add([AGAIN])
        assert file.path.read_text().startswith(edited)
        assert len(tomllib.loads(file.path.read_text())["approval"]) == 2


def test_a_merge_conflict_is_named(file):
    file.path.write_text("version = 1\n<<<<<<< HEAD\n=======\n>>>>>>> other\n")
    with pytest.raises(SourceError, match="conflict markers"):
        file.load()

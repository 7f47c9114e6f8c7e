"""What lenses and hovers say of a false file, a file that is left out, and a downgrade."""

import pytest

from hunkwise.ide.code_lens import lenses
from hunkwise.ide.hover import hover
from hunkwise.ide.review.review import Review
from hunkwise.sources.review_store import State
from hunkwise.text import Position
from support.builders import hunk, package_diff, row, wheel
from support.checks import analyse, cli
from support.git import commit, git
from support.needs import EXAMPLES


def labels(analysis, state=None):
    found = lenses(Review(analysis, state or State()))
    return "\n".join(lens.title for lens in found if not lens.command)


def hover_on(analysis, start):
    line = next(at for at, text in enumerate(analysis.text.lines) if text.startswith(start))
    return hover(analysis, Position(line, 0)).markdown


@pytest.mark.parametrize("evidence", [{}, {"wheels": EXAMPLES / "wheels"}], ids=["alone", "wheels"])
def test_the_row_of_record_itself(evidence, snapshot):
    analysis = analyse((EXAMPLES / "upgrade.diff").read_text("utf-8"), **evidence)
    old, new = (f"{side}.0.dist-info/RECORD" for side in ("-tidewatch-1.4", "+tidewatch-1.5"))
    assert hover_on(analysis, old) == hover_on(analysis, new) == snapshot


def test_a_row_with_no_hash_is_not_called_unchanged(snapshot):
    assert hover_on(analyse(package_diff({}, [" a.py,,"])), " a.py") == snapshot


def test_many_files_that_their_rows_contradict(snapshot):
    names = [f"demo/{name}.py" for name in "abcd"]
    rows = ["+" + row(name, f"# {name}\n") for name in names]
    assert labels(analyse(package_diff(dict.fromkeys(names, hunk("+false")), rows))) == snapshot


def test_a_complete_diff_viewed_to_the_end(tmp_path):
    pair = wheel(tmp_path, {"demo/a.py": "1\n"}), wheel(tmp_path, {"demo/a.py": "2\n"}, "1.1")
    analysis = analyse(cli("diff", *pair).out, wheels=tmp_path)
    review = Review(analysis, State())
    state = State(viewed=tuple(review.marking(review.entries, True).marked))
    assert labels(analysis).startswith("✓ 3 of 3 files verified · 3 left to view\n")
    assert labels(analysis, state).startswith("✓ 3 of 3 files verified · all viewed\n")


def test_a_forged_commit(tmp_path, snapshot):
    for number in range(3):
        commit(tmp_path, {"a.py": f"a{number}\n", "b.py": f"b{number}\n"})
    text = git(tmp_path, "log", "-2", "-p").stdout.decode().replace("+a2", "+forged")
    assert labels(analyse(text, path=tmp_path / "log.diff", guess=tmp_path)) == snapshot


@pytest.mark.parametrize(
    ("older", "newer"), [("2.0.0rc1", "2.0.0"), ("1.9", "1.10"), ("1.0", "1.0.post1")]
)
def test_wheels_are_ordered_on_request_and_a_downgrade_is_named(server, tmp_path, older, newer):
    low, high = (wheel(tmp_path, {"demo/a.py": f"{v}\n"}, v) for v in (older, newer))

    def compared(old, new, **options):
        uri = server.command("compareWheels", old=old.as_uri(), new=new.as_uri(), **options)["uri"]
        server.open(uri, server.content(uri))
        title = server.command("changedFiles", uri=uri)["title"]
        assert server.hover(uri, 0).startswith(f"**{title}**")
        lens = server.ask("codeLens", uri)[0]["command"]["title"]
        assert ("downgrade" in lens) == ("downgrade" in title)
        return title

    up, down = f"demo {older} → {newer}", f"demo {newer} → {older} (downgrade)"
    assert compared(high, low, ordered=True) == compared(low, high, ordered=True) == up
    assert compared(high, low) == cli("summary", high, low).out.splitlines()[0] == down
    assert "downgrade" not in cli("diff", high, low).out

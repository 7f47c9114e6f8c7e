"""Where people read diffs in Neovim: piped output, vim-fugitive, mail and the commit message."""

from pathlib import Path

import pytest

from support.git import GIT_ENVIRONMENT, git
from support.needs import EXAMPLES, missing
from support.neovim import ENABLE, Neovim
from support.places import QUOTING, draft, history, output, stage

pytestmark = pytest.mark.editor

FUGITIVE = Path("/usr/share/vim-fugitive")
BY_COMMIT, BY_IDS = "verified against its commit", "verified against blob ids"
LOG = [
    f"71669d6 Add a farewell · {BY_COMMIT}",
    "Modified greet.py +4 −0",
    "New tests/test_part.py +1 −0",
    f"cf16a4e Greet warmly · {BY_COMMIT}",
    "Modified greet.py +1 −1",
    "New notes.txt +1 −0",
]


@pytest.fixture
def repo(tmp_path):
    return history(tmp_path / "repo")


@pytest.fixture
def start(repo, tmp_path_factory):
    editors = []

    def start(*files, folder=repo, **options):
        home = tmp_path_factory.mktemp("home")
        editors.append(Neovim(home, folder, *files, **options, **GIT_ENVIRONMENT))
        return editors[-1]

    yield start
    for editor in editors:
        editor.quit()


@pytest.fixture
def fugitive(start, repo, tmp_path):
    """Neovim in another repository, with a file of ours open."""
    if not FUGITIVE.exists():
        missing("vim-fugitive is absent; get it with: apt-get install vim-fugitive")
    (other := tmp_path / "other").mkdir()
    git(other, "init", "-q")
    init = f"vim.opt.runtimepath:append('{FUGITIVE}')\n{ENABLE}"
    return start(repo / "greet.py", folder=other, init=init)


def files(nvim):
    nvim.until(nvim.attached)
    nvim.command("Hunkwise files")
    return nvim.until(nvim.quickfix)


def expect_definition(nvim, text, file):
    nvim.go(text)
    nvim.lua("vim.lsp.buf.definition()")
    nvim.until(nvim.name, lambda name: name.endswith(str(file)))
    assert nvim.line() == text[1:]


def test_a_piped_log_is_verified_and_listed_by_commit(start, repo):
    nvim = start(piped=output(repo, "log", "-p", "-2"), folder=repo / "tests")
    nvim.sees(BY_COMMIT)
    assert files(nvim) == LOG
    nvim.command("cc 4")
    assert nvim.line().startswith("commit cf16a4e")
    expect_definition(nvim, "+def part():", repo / "greet.py")


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("diff HEAD~", BY_IDS),
        ("diff --stat -p HEAD~", BY_IDS),
        ("show", BY_COMMIT),
        ("log -p --oneline", BY_COMMIT),
        ("format-patch --stdout -2", BY_COMMIT),
    ],
)
def test_piped_output_is_verified_and_q_quits(start, repo, arguments, shown):
    nvim = start(piped=output(repo, *arguments.split()))
    nvim.sees(shown)
    assert nvim.errors() == []
    assert nvim.leave(":q<CR>") == 0


@pytest.mark.parametrize(("option", "advice"), [("--color", "--no-color"), ("--graph", "graph")])
def test_piped_output_that_cannot_be_read_says_so(start, repo, option, advice):
    nvim = start(piped=output(repo, "log", "-p", option))
    [found] = nvim.until(lambda: nvim.value("vim.diagnostic.get(0)"))
    assert advice in found["message"]


def test_other_piped_text_and_edits_are_not_lost_to_q(start, repo):
    prose = start(piped=b"Dear diary\n")
    assert prose.option("modified")
    assert not prose.attached()
    diff = start(piped=output(repo, "show"))
    diff.until(diff.attached)
    diff.type("x")
    assert diff.option("modified")


def test_a_piped_diff_keeps_its_repository_beside_another(start, repo, tmp_path):
    (other := tmp_path / "a much longer name/other").mkdir(parents=True)
    git(other, "init", "-q")
    (other / "copy.diff").write_bytes(output(repo, "show"))
    nvim = start(piped=output(repo, "show"))
    nvim.sees(BY_COMMIT)
    nvim.open(other / "copy.diff").sees("the repository does not have commit 71669d6")
    nvim.command("buffer 1")
    assert files(nvim) == LOG[:3]


@pytest.mark.parametrize(
    ("command", "listed"),
    [
        ("Git log -p -2", LOG),
        ("Git show", LOG[:3]),
        ("Gedit HEAD~", LOG[3:]),
        ("Git diff HEAD~", LOG[1:3]),
    ],
)
def test_fugitive(fugitive, repo, command, listed):
    fugitive.command(command)
    fugitive.sees("verified")
    assert fugitive.errors() == []
    assert files(fugitive) == listed
    fugitive.command("cc 1")
    file = "/edb435b/greet.py" if "Gedit" in command else repo / "greet.py"
    expect_definition(fugitive, " def greet(name):", file)


def test_fugitive_shows_a_message_that_quotes_a_hunk(fugitive, repo):
    stage(repo)
    git(repo, "commit", "-m", QUOTING)
    fugitive.command("Gedit HEAD")
    fugitive.sees(BY_COMMIT)
    fugitive.until(fugitive.errors, [])
    assert files(fugitive)[1:] == ["Modified README +1 −1"]


def test_fugitive_without_a_diff_starts_no_server(fugitive, repo):
    stage(repo)
    for command in ("Git log", "Git", "Gedit HEAD:greet.py"):
        fugitive.command(command)
    assert fugitive.value("#vim.lsp.get_clients({ _uninitialized = true })") == 0


def test_fugitive_commit_editor(fugitive, repo):
    stage(repo)
    fugitive.command("Git commit -v")
    fugitive.sees(BY_IDS)
    assert fugitive.option("filetype") == "gitcommit"


@pytest.mark.parametrize("name", ["series.mbox", "series.mbx", "series.eml"])
def test_mail(start, repo, name):
    mail = output(repo, "format-patch", "--stdout", "-1")
    if name.endswith(".eml"):  # A mail program saves no `From` line, so the commit is unknown.
        mail = b"Received: by example.invalid\n" + mail.partition(b"\n")[2]
    (repo / name).write_bytes(mail)
    nvim = start(name)
    heading = "Patch [PATCH] Add a farewell · verified by blob ids only"
    if not name.endswith(".eml"):
        heading = f"71669d6 [PATCH] Add a farewell · {BY_COMMIT}"
    assert files(nvim) == [heading, *LOG[1:3]]


def test_the_commit_message_may_quote_a_hunk(start, repo):
    nvim = start(draft(stage(repo)))
    nvim.sees(BY_IDS)
    nvim.lua("vim.api.nvim_buf_set_lines(0, 0, 0, true, ...)", QUOTING.splitlines())
    nvim.command(r"%s/^@@ -1 +1 @@/@@ -1 +1,4 @@/")
    nvim.until(nvim.errors, [("hunk-count", nvim.go("@@ -1 +1,4"))])
    assert files(nvim) == ["Modified README +1 −1"]


def test_blank_lines_before_a_title(start, repo):
    (repo / "upgrade.txt").write_bytes(b"\n \n" + (EXAMPLES / "upgrade.diff").read_bytes())
    nvim = start("upgrade.txt")
    nvim.until(nvim.attached)
    assert nvim.option("filetype") == "diff"

"""The code's own language server inside hunks, in real Neovim and real VS Code."""

import json

import pytest
from playwright.sync_api import expect

from support.git import commit, git
from support.needs import program
from support.neovim import ENABLE, Neovim
from support.vscode import Installation

pytestmark = pytest.mark.editor

PYTHON = {
    "tools.py": 'def greet(name):\n    """Welcome a guest."""\n    return name\n',
    "app.py": "from tools import greet\n\nguest = 'Ann'\n",
}
TYPESCRIPT = {
    "app.ts": "/** Welcome a guest. */\nfunction greet(name: string) {\n  return name;\n}\n"
    + "\n" * 4
    + "const guest = 'Ann';\n",
}
OURS = "new line 4 of app.py"
HELD_SERVER = """
vim.lsp.config("held", { filetypes = { "python" }, cmd = function()
  local function request(method, params, reply)
    if method == "initialize" then
      reply(nil, { capabilities = { hoverProvider = true, definitionProvider = true } })
    else
      _G.held = { position = params and params.position, reply = reply }
    end
    return true, 1
  end
  local function no() return false end
  return { request = request, notify = function() return true end, is_closing = no, terminate = no }
end })
vim.lsp.enable("held")
"""


def project(folder, files, name, added):
    """Commit a line, and save that commit as a diff. Gives the line's number there."""
    commit(folder, files)
    commit(folder, files | {name: f"{files[name]}{added}\n"})
    diff = git(folder, "show").stdout
    (folder / "change.diff").write_bytes(diff)
    return diff.count(b"\n")


@pytest.fixture
def neovim(tmp_path, tmp_path_factory):
    project(tmp_path, PYTHON, "app.py", "print('🌊🌊🌊é', greet(guest))")
    editors = []

    def start(init):
        editors.append(Neovim(tmp_path_factory.mktemp("home"), tmp_path, init=f"{init}\n{ENABLE}"))
        editors[-1].open("change.diff").go("greet(guest)")
        return editors[-1]

    yield start
    for editor in editors:
        editor.quit()


@pytest.fixture
def jedi():
    server = program("jedi-language-server", "pipx install jedi-language-server")
    return f"""
        vim.lsp.config("jedi", {{
          cmd = {{ {json.dumps(server)} }}, filetypes = {{ "python" }}, root_markers = {{ ".git" }},
          -- It counts code points, whichever encoding it agrees to.
          capabilities = {{ general = {{ positionEncodings = {{ "utf-32" }} }} }},
        }})
        vim.lsp.enable("jedi")
    """


def test_neovim_shows_what_jedi_says(neovim, jedi):
    editor = neovim(jedi)
    editor.type("K")
    assert OURS in editor.sees("Welcome a guest")
    assert editor.value("vim.fn.buflisted('app.py')") == 0
    for keys in ("gd", "<C-]>"):
        editor.type(keys)
        editor.until(editor.line, "def greet(name):")
        editor.open("change.diff").go("greet(guest)")
    editor.type("grr")
    assert {"def greet(name):", "from tools import greet"} < set(editor.until(editor.quickfix))


def test_neovim_does_not_wait_for_a_slow_server(neovim):
    editor = neovim(HELD_SERVER)
    editor.type("K")
    editor.sees(OURS)
    asked = editor.until(lambda: editor.value("held and held.position"))
    assert asked == {"line": 3, "character": len("print('......é', ")}
    editor.lua("held.reply(nil, { contents = 'At last' })")
    assert OURS in editor.sees("At last")
    editor.type("gd")
    editor.until(editor.name, lambda name: name.endswith("app.py"))
    assert editor.option("swapfile") == editor.value("vim.go.swapfile")


def test_neovim_can_leave_the_source_alone(neovim):
    editor = neovim(HELD_SERVER + "vim.g.hunkwise = { forwarding = false }")
    assert OURS in editor.hover()
    assert editor.value("vim.fn.bufexists('app.py')") == 0


def test_vscode_shows_what_typescript_says(tmp_path, tmp_path_factory):
    folder = tmp_path / "project"
    line = project(folder, TYPESCRIPT, "app.ts", "greet(guest);")
    with (
        Installation.made_in(tmp_path_factory.mktemp("vscode")) as installation,
        installation.window(tmp_path / "home", folder, "change.diff") as window,
    ):
        window.wait_for_starts(1)
        window.go_to(line, 4)
        expect(window.hover("Welcome a guest")).to_contain_text("new line 10 of app.ts")
        window.page.screenshot(path=tmp_path / "hover.png")
        window.press("Escape")
        window.press("F12")
        expect(window.tab).to_contain_text("app.ts")
        window.expect_line(2)

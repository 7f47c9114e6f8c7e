"""Drives a real headless Neovim, with this checkout installed as a plugin."""

import json
import os
import queue
import subprocess
import threading
import time
from pathlib import Path

from support.needs import HUNKWISE, ROOT, program

TIMEOUT = 60
ENABLE = 'vim.lsp.enable("hunkwise")'
PATH = os.pathsep.join([str(Path(HUNKWISE).parent), os.environ["PATH"]])


class Neovim:
    """Lines count from 1, as they do on the screen."""

    def __init__(self, home, folder, *files, init=ENABLE, plugin=ROOT, piped=None, **environment):
        """With `piped`, it starts as `nvim -` with those bytes on standard input."""
        nvim = program("nvim", "micromamba create -p DIR -c conda-forge nvim")
        (home / "config/nvim").mkdir(parents=True)
        (home / "config/nvim/init.lua").write_text(init, encoding="utf-8")
        if plugin:
            (start := home / "data/nvim/site/pack/test/start").mkdir(parents=True)
            (start / "hunkwise").symlink_to(plugin)
        for name in ("config", "data", "state", "cache"):
            environment[f"XDG_{name.upper()}_HOME"] = str(home / name)
        driver = ROOT / "tests/editors/driver.lua"
        self._errors = home / "stderr"
        files = files if piped is None else (*files, "-")
        commands, ours = os.pipe()
        self._commands = os.fdopen(ours, "wb")
        environment["DRIVER_FD"] = str(commands)
        with self._errors.open("wb") as errors:
            self._process = subprocess.Popen(
                [nvim, "--headless", "-n", "-i", "NONE", "--cmd", f"luafile {driver}", *files],
                cwd=folder,
                env={**os.environ, "PATH": PATH, "NVIM_APPNAME": "nvim", **environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                pass_fds=[commands],
            )
        os.close(commands)
        if piped is not None:
            with self._process.stdin as stdin:
                stdin.write(piped)
        self._answers = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self._process.stdout as lines:
            for line in lines:
                self._answers.put(json.loads(line))
        self._answers.put([False, f"Neovim has exited: {self._errors.read_text()}"])

    def quit(self):
        """Fails if Neovim has shown an error."""
        if self._process.returncode is not None:
            return
        try:
            assert not self.value("vim.v.errmsg"), self.value("vim.fn.execute('messages')")
        finally:
            self._commands.close()
            self._process.stdin.close()
            try:
                self._process.wait(TIMEOUT)
            finally:
                self._process.kill()

    def leave(self, keys):
        """Types keys that must end Neovim, and gives its exit status."""
        self.lua("local keys = ...; vim.schedule(function() vim.api.nvim_input(keys) end)", keys)
        status = self._process.wait(TIMEOUT)
        self._commands.close()
        return status

    def lua(self, code, *arguments):
        self._commands.write(json.dumps([code, arguments]).encode() + b"\n")
        self._commands.flush()
        ok, result = self._answers.get(timeout=2 * TIMEOUT)
        assert ok, result
        return result

    def value(self, expression, *arguments):
        return self.lua(f"return {expression}", *arguments)

    def command(self, text):
        self.lua("vim.cmd(...)", text)

    def type(self, keys):
        self.lua("vim.api.nvim_feedkeys(vim.keycode(...), 'tx', false)", keys)

    def press(self, keys):
        """Queues keys as a terminal does, and does not wait for their work."""
        self.lua("vim.api.nvim_input(...)", keys)

    def resize(self, columns, lines):
        self.command(f"set columns={columns} lines={lines}")
        return self

    def restart_server(self):
        ids = "vim.tbl_map(function(client) return client.id end, vim.lsp.get_clients())"
        [old] = self.value(ids)
        self.command("Hunkwise restart")
        self.until(lambda: self.value(ids), [old + 1])

    def until(self, look, test=bool, timeout=TIMEOUT):
        """What `look` gives, once that passes the test, or equals it if it is a value."""
        deadline = time.monotonic() + timeout
        while True:
            seen = look()
            if test(seen) if callable(test) else seen == test:
                return seen
            assert time.monotonic() < deadline, f"last saw {seen!r}\n{self.screen()}"
            time.sleep(0.02)

    def sees(self, text):
        return self.until(self.screen, lambda screen: text in screen)

    def is_told(self, text):
        self.until(self.notices, lambda notices: any(text in notice for notice in notices))

    def attached(self):
        return self.value("#vim.lsp.get_clients({ name = 'hunkwise', bufnr = 0 }) > 0")

    def open(self, path):
        self.lua("vim.cmd.edit(vim.fn.fnameescape(...))", str(path))
        self.until(self.attached)
        return self

    def go(self, text):
        """Puts the cursor on the first occurrence of the text, and gives its line."""
        self.command("call cursor(1, 1)")
        line = self.value("vim.fn.search('\\\\V\\\\C' .. ..., 'c')", text)
        assert line, f"{text!r} is not in the buffer"
        return line

    def name(self):
        return self.value("vim.api.nvim_buf_get_name(0)")

    def line(self):
        return self.value("vim.api.nvim_get_current_line()")

    def lines(self):
        return self.value("vim.api.nvim_buf_get_lines(0, 0, -1, true)")

    def option(self, name):
        return self.value("vim.api.nvim_get_option_value(..., {})", name)

    def notices(self):
        return self.value("notices")

    def screen(self):
        return self.lua("""
            local rows = {}
            for row = 1, vim.o.lines do
              local cells = {}
              for column = 1, vim.o.columns do
                cells[column] = vim.fn.screenstring(row, column)
              end
              rows[row] = table.concat(cells):gsub(" +$", "")
            end
            return table.concat(rows, "\\n")
        """)

    def errors(self):
        """The rule and line of each error or warning in the buffer."""
        found = self.lua("""
            return vim.tbl_map(function(found)
              return { found.code, found.lnum + 1 }
            end, vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.WARN } }))
        """)
        return sorted(map(tuple, found))

    def hover(self):
        """The text of the window that K opens."""
        self.type("K")
        window = self.until(lambda: self.value("vim.b.lsp_floating_preview"))
        buffer = self.value("vim.api.nvim_win_get_buf(...)", window)
        lines = self.value("vim.api.nvim_buf_get_lines(..., 0, -1, true)", buffer)
        self.lua("vim.api.nvim_win_close(..., true); vim.b.lsp_floating_preview = nil", window)
        return "\n".join(lines)

    def choose(self, *titles):
        """Answers the next menus with the items that have these in them. The last one stays."""
        code = """
            local titles = { ... }
            vim.ui.select = function(items, menu, on_choice)
              local title = #titles > 1 and table.remove(titles, 1) or titles[1]
              local shown = vim.tbl_map(menu.format_item, items)
              for index, text in ipairs(shown) do
                if text:find(title, 1, true) then
                  return on_choice(items[index], index)
                end
              end
              error(title .. " is not among " .. vim.inspect(shown))
            end
        """
        self.lua(code, *titles)

    def quickfix(self):
        items = self.value("vim.fn.getqflist()")
        return [" ".join(f"{item['module']} {item['text']}".split()) for item in items]

    def colours_of(self, text):
        """The foreground and background with which the text's first character is drawn."""
        rows = self.screen().split("\n")
        row = next(at for at, line in enumerate(rows) if text in line)
        code = """
            vim.api.nvim__inspect_cell(1, 0, 0) -- The first call resets the highlights.
            vim.cmd("redraw!")
            local cell = vim.api.nvim__inspect_cell(1, ...)[2]
            return { cell.foreground or -1, cell.background or -1 }
        """
        return tuple(self.lua(code, row, rows[row].index(text)))

    def groups(self):
        """The highlight groups of the syntax and the marks under the cursor."""
        return self.lua("""
            local found, groups = vim.inspect_pos(), {}
            for _, item in ipairs(found.syntax) do
              table.insert(groups, item.hl_group)
            end
            for _, mark in ipairs(vim.list_extend(found.extmarks, found.semantic_tokens)) do
              table.insert(groups, mark.opts.hl_group)
            end
            return groups
        """)

    def tints(self):
        """For each line in view, `+` or `-` if it is drawn with that tint, else a space."""
        return self.lua("""
            local function tint(name)
              return vim.api.nvim_get_hl(0, { name = name }).bg or -1
            end
            local signs = { [tint("HunkwiseAdded")] = "+", [tint("HunkwiseRemoved")] = "-" }
            local found = ""
            vim.api.nvim__inspect_cell(1, 0, 0) -- The first call resets the highlights.
            vim.cmd("redraw!")
            for line = vim.fn.line("w0"), vim.fn.line("w$") do
              local row = vim.fn.screenpos(0, line, 1).row
              local cell = vim.api.nvim__inspect_cell(1, row - 1, vim.o.columns - 1)
              found = found .. (signs[cell[2].background] or " ")
            end
            return found
        """)

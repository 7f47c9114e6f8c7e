"""Real VS Code with the packaged extension: code-server on loopback, driven in Chromium."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time
import venv
from pathlib import Path
from urllib.parse import quote, urlencode

from playwright.sync_api import expect, sync_playwright

from support.needs import packaged, program

TIMEOUT = 90
USER_SETTINGS = "data/User/settings.json"
LIVE_SETTINGS = "data/Machine/settings.json"
"""The user's too, and the file that code-server watches."""
QUIET = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.openRepositoryInParentFolders": "never",
    "json.schemaDownload.enable": False,
    "npm.fetchOnlinePackageInfo": False,
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}
BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-lcd-text",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PRIMARIES = ("red", "green", "blue")
TINTS = """editor =>
    [...editor.querySelectorAll('.view-overlays [class*=TextEditorDecorationType]')].map(tint => {
        const numbers = [...editor.querySelectorAll('.line-numbers')];
        const top = element => element.getBoundingClientRect().top;
        const number = numbers.find(number => Math.abs(top(number) - top(tint)) < 2);
        const isWhole = tint.offsetWidth > editor.offsetWidth / 2;
        return [Number(number?.textContent), isWhole, getComputedStyle(tint).backgroundColor];
    })"""

RIGHT_EDGE = """(element, text) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const at = walker.currentNode.data.replaceAll('\\xa0', ' ').indexOf(text);
        if (at >= 0) {
            const range = new Range();
            range.setStart(walker.currentNode, at);
            range.setEnd(walker.currentNode, at + text.length);
            return range.getBoundingClientRect().right;
        }
    }
    return Infinity;
}"""


def until(test, what):
    deadline = time.monotonic() + TIMEOUT
    while not (found := test()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return found


def spaced(text):
    """A pattern for text in the editor, which draws spaces as U+00A0."""
    return re.compile(r"\s".join(map(re.escape, text.split(" "))))


class Installation:
    """The extension in a folder of its own, a Python with nothing installed, and a browser."""

    def __init__(self, folder, browser):
        self.folder, self.browser = folder, browser
        self.code_server = Path(
            program("code-server", "micromamba create -p DIR -c conda-forge code-server")
        )
        self.python = folder / "python" / "bin" / "python3"
        venv.create(folder / "python", symlinks=True)
        # Beside conda-forge's code-server lies the Node.js that it was built for.
        self.path = [self.python.parent, self.code_server.parent, *os.defpath.split(os.pathsep)]
        self.extensions = folder / "extensions"
        self.install(self.extensions)

    @classmethod
    @contextlib.contextmanager
    def made_in(cls, folder):
        chromium = program("chromium", "apt-get install chromium")
        expect.set_options(timeout=TIMEOUT * 1000)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
            yield cls(folder, browser)
            browser.close()

    def install(self, extensions, *others):
        command = self.command(self.folder, extensions)
        command += [f"--install-extension={vsix}" for vsix in (packaged(), *others)]
        subprocess.run(command, env=self.environment(self.folder), check=True, timeout=TIMEOUT)

    def command(self, home, extensions):
        return [self.code_server, "--user-data-dir", home / "data", "--extensions-dir", extensions]

    def environment(self, home):
        return {
            "PATH": os.pathsep.join(map(str, self.path)),
            "HOME": str(home),
            "EXTENSIONS_GALLERY": "{}",
            "VSCODE_CLI": "1",  # Or it takes its PATH from a login shell.
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
        }

    @contextlib.contextmanager
    def window(
        self, home, folder, file=None, *, settings=(), env=(), trusted=True, extensions=None, **view
    ):
        """A VS Code of its own, which keeps all its state and that of Hunkwise in `home`."""
        for name, values in {USER_SETTINGS: QUIET | dict(settings), LIVE_SETTINGS: {}}.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(json.dumps(values))
        options = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry"]
        options += ["--disable-update-check", "--disable-proxy"]
        options += ["--disable-workspace-trust"] if trusted else []
        output = home / "code-server.log"
        with output.open("w") as log:
            process = subprocess.Popen(
                [*self.command(home, extensions or self.extensions), *options],
                cwd=folder,
                env=self.environment(home) | dict(env),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            address = until(
                lambda: re.search(r"listening on http://([\d.:]+)/", output.read_text()),
                f"code-server to listen; see {output}",
            )[1]
            view = {"viewport": {"width": 1400, "height": 1000}, **view}
            with self.browser.new_context(**view) as context:
                context.set_default_timeout(TIMEOUT * 1000)
                window = Window(context.new_page(), address, home, folder)
                try:
                    window.load(file)
                    yield window
                finally:
                    window.page.screenshot(path=home / "last-screen.png")
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


class Window:
    """What a user does and sees. Each step waits for its effect."""

    def __init__(self, page, address, home, folder):
        self.page, self.address, self.home, self.folder = page, address, home, folder
        self.press, self.type = page.keyboard.press, page.keyboard.type
        self.editor = page.locator(".editor-group-container.active .editor-instance")
        self.tab = page.locator(".editor-group-container.active .tab.active")
        self.status = page.locator(".statusbar")
        self.language = page.locator('[id="status.editor.mode"]')
        self.notices = page.locator(".notification-list-item-message")
        self.errors = self.editor.locator(".squiggly-error")
        self.input = page.locator(".quick-input-widget")
        self.choices = self.input.locator(".monaco-list-row")
        self.heading = page.locator(".sidebar .message:visible")
        self.rows = page.locator(".sidebar .monaco-list-row")

    def load(self, file=None):
        query = {"folder": self.folder}
        if file:
            uri = f"vscode-remote://{self.address}{self.folder / file}"
            query["payload"] = json.dumps([["openFile", uri]])
        self.page.goto(f"http://{self.address}/?{urlencode(query, quote_via=quote)}")
        expect(self.status).to_be_visible()
        if file:
            self.editor.locator(".view-line").first.click()

    def configure(self, settings):
        file = self.home / LIVE_SETTINGS
        file.write_text(json.dumps(json.loads(file.read_text()) | settings))

    def log(self):
        return "".join(path.read_text() for path in self.home.rglob("Hunkwise.log"))

    def wait_for_starts(self, number):
        until(lambda: self.log().count("] Server started") >= number, f"server start {number}")

    def choose(self, label):
        """By keyboard, since a click can land on a row that is being drawn anew."""
        self.take(self.choices.filter(has=self.page.get_by_text(label, exact=True)).first)

    def take(self, row):
        until(
            lambda: "focused" in row.get_attribute("class").split() or self.press("ArrowDown"),
            f"the focus on {row}",
        )
        self.press("Enter")

    def retry(self, act, locator):
        """For what VS Code asks only once, such as a hover while the server is starting."""
        deadline = time.monotonic() + TIMEOUT
        while True:
            act()
            try:
                return expect(locator).to_be_visible(timeout=5000)
            except AssertionError:
                if time.monotonic() > deadline:
                    raise
                self.press("Escape")

    def ask(self, text, label):
        def act():
            self.press("F1")
            self.input.locator("input").fill(text)

        self.retry(act, self.choices.get_by_text(label, exact=True).first)
        self.choose(label)

    def run(self, command):
        self.ask(f">{command}", command)

    def open(self, name):
        self.ask(name, Path(name).name)
        expect(self.tab).to_contain_text(Path(name).name)
        expect(self.editor.locator(f'.monaco-editor.focused[data-uri$="{name}"]')).to_be_visible()

    def go_to(self, line, column=1):
        self.press("Control+g")
        self.input.locator("input").fill(f":{line}:{column}")
        expect(self.choices.first).to_contain_text(f"line {line}")
        self.press("Enter")
        expect(self.input).to_be_hidden()
        self.expect_line(line)

    def expect_line(self, line):
        expect(self.page.locator('[id="status.editor.selection"]')).to_contain_text(f"Ln {line},")

    def line(self, text):
        return self.editor.locator(".view-line").filter(has_text=spaced(text))

    def lens(self, text):
        return self.editor.locator(".codelens-decoration").get_by_text(spaced(text))

    def click_lens(self, text, effect):
        """A lens is dead for a moment after an edit or a change of tab."""
        lens = self.lens(text).first
        self.retry(lambda: lens.is_visible() and lens.click(), effect)

    def row(self, label):
        return self.rows.filter(has=self.page.get_by_text(label, exact=True))

    def hover(self, text):
        hover = self.page.locator(".monaco-hover:visible").filter(has_text=text)
        self.retry(lambda: [self.press("Control+k"), self.press("Control+i")], hover)
        return hover

    def code_action(self, title):
        action = self.page.locator(".action-widget .monaco-list-row").filter(has_text=title)
        self.retry(lambda: self.press("Control+."), action)
        self.take(action)

    def choose_from_menu(self, label):
        item = self.page.get_by_role("menuitem", name=label)
        item.hover()
        expect(item).to_be_focused()
        self.press("Enter")

    def note(self, line, text):
        self.go_to(line)
        self.write_note(text)

    def write_note(self, text):
        """Starts or edits the note at the cursor, and saves it with this text."""
        self.chord("n")
        self.submit_note(text)
        expect(self.thread(text)).to_be_visible()
        self.expect_focus()

    def submit_note(self, text):
        expect(self.editor.locator(".review-widget .monaco-editor.focused")).to_be_visible()
        self.press("Control+a")
        self.page.keyboard.insert_text(text)
        self.press("Control+Enter")

    def thread(self, text):
        body = self.page.locator(".comment-body:visible").filter(has_text=text)
        return self.editor.locator(".review-widget").filter(has=body)

    def expect_focus(self, name=":"):
        """The keys go to a document, and not to a note."""
        focused = f'.monaco-editor.focused[data-uri*="{name}"]:not([data-uri^="comment:"])'
        expect(self.editor.locator(focused)).to_be_visible()

    def reload(self):
        query = urlencode({"folder": self.folder}, quote_via=quote)  # Without the file to open.
        self.page.evaluate("query => history.replaceState(null, '', `?${query}`)", query)
        with self.page.expect_event("load"):
            self.run("Developer: Reload Window")
        expect(self.status).to_be_visible()

    def restart_server(self):
        starts = self.log().count("] Server started")
        self.run("Hunkwise: Restart Server")
        self.wait_for_starts(starts + 1)

    def export(self, form, decision, message=""):
        self.run("Hunkwise: Export Review")
        for step, label in (("1/3", form), ("2/3", decision)):
            expect(self.input).to_contain_text(step)
            self.choose(label)
        expect(self.input).to_contain_text("3/3")
        self.input.locator("input").fill(message)
        self.press("Enter")

    def pick_file(self, label):
        self.chord("g")
        expect(self.choices.first).to_be_visible()
        self.input.locator("input").fill(label)
        self.choose(label)

    def is_whole(self, locator, text, frame):
        """Whether that text in the element ends left of the frame's edge, and of any ellipsis."""
        box = frame.bounding_box()
        return locator.evaluate(RIGHT_EDGE, text) <= box["x"] + box["width"] - 12

    def expect_tints(self, expected):
        """By line number, the strongest primary colour of each background that we add."""
        found = {}

        def match():
            found.clear()
            for line, is_whole, colour in self.editor.evaluate(TINTS):
                levels = [int(level) for level in re.findall(r"\d+", colour)[:3]]
                if any(levels):
                    name = PRIMARIES[levels.index(max(levels))]
                    found.setdefault(line, set()).add(name if is_whole else f"{name} words")
            return found == expected

        until(match, found)

    def chord(self, key):
        self.press("Control+k")
        self.press(key)

    def paste(self, text):
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.press("Control+v")

    def expect_read_only(self):
        self.type("x")
        expect(self.page.locator(".monaco-editor-overlaymessage")).to_contain_text("read-only")

    def show_changed_files(self):
        self.status.get_by_text(re.compile(r"\d+/\d+ viewed")).click()
        expect(self.page.locator(".sidebar .title-label")).to_contain_text("Changed files")

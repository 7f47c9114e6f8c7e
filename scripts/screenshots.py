"""Makes the pictures in docs/images from examples/, in real VS Code.

Needs the test dependencies, code-server and chromium on PATH, and a built extension:

    (cd client-vscode && npm ci && npm run package) && python scripts/screenshots.py [NAME...]
"""

import shutil
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parent.parent
IMAGES = ROOT / "docs" / "images"
SETTINGS = {
    "breadcrumbs.enabled": False,
    "diffEditor.useInlineViewWhenSpaceIsLimited": False,
    "editor.fontSize": 13,
    "editor.hover.above": False,
    "editor.lightbulb.enabled": "off",
    "editor.stickyScroll.enabled": False,
    "hunkwise.wheels": "wheels",
    "window.commandCenter": False,
    "window.title": "${activeEditorShort}",
    "workbench.layoutControl.enabled": False,
}
SETTLE_MS = 2000

Window = Any
"""The driver in tests/support/vscode.py, which has no annotations."""


def fold(code: Window, *lines: int) -> None:
    for line in lines:
        code.go_to(line)
        code.press("Control+Shift+BracketLeft")


def hero(code: Window) -> None:
    fold(code, 42, 26)
    code.go_to(14, 13)
    code.hover("context-mismatch")


def review(code: Window) -> None:
    code.row("retry.py").get_by_role("checkbox").click()
    code.page.mouse.move(0, 0)
    code.open("upgrade.diff")
    expect(code.status).to_contain_text("1/8 viewed")
    code.note(14, "Why three times as long?")
    fold(code, 42, 26)
    code.go_to(2)


def side_by_side(code: Window) -> None:
    code.go_to(3)
    code.chord("b")
    expect(code.editor.locator(".editor.modified")).to_contain_text("with_retries")
    code.run("View: Toggle Primary Side Bar Visibility")


def bump(code: Window) -> None:
    expect(code.lens("2 signals")).to_be_visible()
    code.click_lens("2 signals", code.line("stats.example"))
    code.run("View: Move Editor into Group Below")


SCENES: dict[str, tuple[Callable[[Window], None], str, str, int]] = {
    "hero": (hero, "tampered.diff", "Dark Modern", 980),
    "bump": (bump, "bump/uv.lock.diff", "Dark Modern", 900),
    "review-light": (review, "upgrade.diff", "Light Modern", 1090),
    "review-dark": (review, "upgrade.diff", "Dark Modern", 1090),
    "side-by-side": (side_by_side, "upgrade.diff", "Light Modern", 470),
}


def main(scratch: Path, names: list[str]) -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    folder = shutil.copytree(ROOT / "examples", scratch / "examples")
    IMAGES.mkdir(exist_ok=True)
    with import_module("support.vscode").Installation.made_in(scratch) as installation:
        for name in names:
            scene, file, theme, height = SCENES[name]
            settings = SETTINGS | {"workbench.colorTheme": theme}
            size = {"width": 1360, "height": height}
            with installation.window(
                scratch / name,
                (folder / file).parent,
                Path(file).name,
                settings=settings,
                viewport=size,
            ) as code:
                code.show_changed_files()
                expect(code.lens("left to view").first).to_be_visible()
                code.page.mouse.move(0, 0)
                scene(code)
                code.page.wait_for_timeout(SETTLE_MS)
                code.page.screenshot(path=IMAGES / f"{name}.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        try:
            main(Path(temporary), sys.argv[1:] or list(SCENES))
        except pytest.skip.Exception as lacking:
            sys.exit(lacking.msg)

"""The command line. Each command imports what it needs, so that `check` starts quickly."""

from __future__ import annotations

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from hunkwise import __version__
from hunkwise.cli.terminal import complain, is_closed_pipe, set_up_streams
from hunkwise.settings import SettingsError
from hunkwise.sources.files import SourceError, reason

_COULD_NOT_RUN = 2
_INTERRUPTED = 130
_EXAMPLES = """\
examples:
  git diff | hunkwise check -                 is the diff well formed?
  git show | hunkwise check - --repo .        is it true to its commit?
  hunkwise check fix.patch --root src --fix   does it apply? fix its counts
  hunkwise check up.diff --fetch --strict     is it true to the published wheels, and complete?
  hunkwise check dist/ .venv                  has any wheel or installed file been altered?
  hunkwise summary idna==3.6 idna==3.7        what changed between two releases?
  git diff uv.lock | hunkwise summary - --fetch --repo .
                                              what is inside each package of a lock-file bump?

check exits 0 with no errors, 1 with errors, and 2 when it could not check what was asked."""


def main(arguments: Sequence[str] | None = None) -> int:
    set_up_streams()
    gc.set_threshold(1_000_000)  # Little here is cyclic, and a collection visits every line.
    options = _parser().parse_args(arguments)
    try:
        status: int = import_module(f"hunkwise.cli.{options.command}").run(options)
        sys.stdout.flush()
    except (SourceError, SettingsError) as error:
        complain(str(error))
    except MemoryError:
        complain("out of memory")
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        if not is_closed_pipe(error):
            complain(reason(error))
        # Python flushes again on exit, and would report the same failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    else:
        gc.freeze()  # Spares the collection on the way out.
        return status
    return _COULD_NOT_RUN


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hunkwise",
        description="Check diffs, patches, wheels and RECORD files, and prove them true.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"hunkwise {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )

    _add_check(command("check", "report what is wrong in diffs, RECORDs, wheels and environments"))
    _add_summary(command("summary", "list what changed, in the order to read it"))
    _add_diff(command("diff", "write the complete diff of two wheels or sdists"))
    _add_approve(command("approve", "record that the packages of a lock diff were reviewed"))
    rule = command("rule", "list the rules, or explain one")
    rule.add_argument("name", nargs="?", metavar="NAME")
    rule.add_argument("--markdown", action="store_true", help="print the whole rule reference")
    serve = command("serve", "run the language server")
    serve.add_argument(
        "--stdio", action="store_true", help="talk on standard input and output (the default)"
    )
    return parser


def _add_check(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        action=_Wildcards if os.name == "nt" else "store",
        metavar="PATH",
        help="a diff, RECORD, wheel, .dist-info, site-packages, virtual environment, folder to "
        "search, or - for standard input",
    )
    add("--root", type=_folder, metavar="DIR", help="the tree that a patch applies to")
    _add_repo(parser)
    _add_wheel_options(parser)
    _add_lock_options(parser)
    add(
        "--strict",
        action="store_true",
        help="also fail on a warning, or on anything not verified or not shown",
    )
    add("--fix", action="store_true", help="apply safe fixes; for -, print the fixed text")
    add("--unsafe-fixes", action="store_true", help="with --fix, also rewrite hashes and context")
    add("--select", type=_names, action="extend", metavar="RULES", help="report only these")
    add("--ignore", type=_names, action="extend", metavar="RULES", help="do not report these")
    add("--format", choices=("text", "json", "github", "sarif"), default="text")


def _add_summary(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="DIFF|OLD", help="a diff or -, a series or its folder, or a release")
    add(
        "new", metavar="NEW", nargs="?", help="the next release: a wheel, an sdist or name==version"
    )
    add("--root", type=_folder, metavar="DIR", help="the tree that the patches apply to")
    _add_repo(parser)
    _add_wheel_options(parser)
    _add_lock_options(parser)
    add("--package", metavar="NAME", help="give one package of a lock diff in full")
    add("--all", action="store_true", help="list every signal and file, at any length")
    add("--format", choices=("text", "json", "markdown"), default="text")


def _add_diff(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="a wheel or an sdist, or name==version to download it")
    add("new", metavar="NEW", help="the same for the new release")
    add("--style", choices=("package", "git"), default="package", help="git suits `git apply`")
    add("--find-renames", action="store_true", help="show only the edits of moved and copied files")
    add("-o", "--output", type=Path, metavar="FILE", help="write here, not to standard output")
    _add_wheel_options(parser)


def _add_approve(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("diff", metavar="DIFF", help="a diff of a lock file, or - for standard input")
    add("--package", action="append", metavar="NAME", help="approve only this; may be repeated")
    add("--note", default="", metavar="TEXT", help="what you looked at, for the record")
    add("--reviewer", default="", metavar="NAME", help="by default, your name in git's settings")
    add("--root", type=_folder, metavar="DIR", help="the project, with its whole lock file")
    _add_repo(parser)
    _add_wheel_options(parser)
    _add_approvals(parser)


def _add_lock_options(parser: argparse.ArgumentParser) -> None:
    summary = "in a lock diff, read every wheel of each new release, and not only one"
    parser.add_argument("--all-wheels", action="store_true", help=summary)
    _add_approvals(parser)


def _add_approvals(parser: argparse.ArgumentParser) -> None:
    summary = "the file of approvals, in place of the project's hunkwise-approvals.toml"
    parser.add_argument("--approvals", type=Path, metavar="FILE", help=summary)


def _add_repo(parser: argparse.ArgumentParser) -> None:
    summary = "the git repository, bare or not, to verify the diff against"
    parser.add_argument("--repo", type=_folder, metavar="DIR", help=summary)


def _add_wheel_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--wheels", type=_folder, metavar="DIR", help="a folder that holds the wheels or sdists")
    add("--fetch", action="store_true", help="download the wheels from your package index")
    add("--isolated", action="store_true", help="ignore the settings in every pyproject.toml")
    add(
        "--limit",
        type=_limit,
        action="append",
        metavar="NAME=N",
        help="raise or lower a limit, such as document-size or expanded-size",
    )


class _Wildcards(argparse.Action):
    """Expands `*` and `?`, which the shells of Windows leave to the program."""

    def __call__(
        self, _parser: object, options: argparse.Namespace, names: Any, _flag: object = None
    ) -> None:
        import glob

        # A bracket is an ordinary character there.
        found = (sorted(glob.glob(name.replace("[", "[[]"))) or [name] for name in names)  # noqa: PTH207
        setattr(options, self.dest, [path for paths in found for path in paths])


def _folder(argument: str) -> str:
    if not Path(argument).is_dir():
        raise argparse.ArgumentTypeError(f"{argument!r} is not a folder")
    return argument


def _names(argument: str) -> list[str]:
    return argument.replace(",", " ").split()


def _limit(argument: str) -> tuple[str, int]:
    name, _, number = argument.partition("=")
    if not number.isdecimal():
        raise argparse.ArgumentTypeError(f"{argument!r} is not NAME=NUMBER")
    return name, int(number)

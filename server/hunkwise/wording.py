"""Numbers and untrusted text, made fit for a message."""

import re

from hunkwise.lazy import regex

_MARKDOWN_SPECIAL = regex(
    r"[\\`*\[\]<|~&$#@]|>(?!=)|(?<![^\W_])_|_(?![^\W_])|(?<=:)/(?=/)|(?<=www)\."
)
"""Not `>=`, nor `_` inside a word: they are harmless, and some editors show the backslash."""
_EXCERPT_WIDTH = 80


def escape_unprintable(text: str) -> str:
    """Spell out whatever a terminal would act on or a reader could not see."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escape(char) for char in text)


def _escape(char: str) -> str:
    if "\udc80" <= char <= "\udcff":  # A byte that was not UTF-8.
        return f"\\x{ord(char) - 0xDC00:02x}"
    return char.encode("unicode_escape").decode("ascii")


def clip(text: str, width: int = _EXCERPT_WIDTH) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def quoted(text: str, focus: int = 0) -> str:
    """A short excerpt in quotes that keeps column `focus` in view."""
    if len(text) > _EXCERPT_WIDTH and focus > _EXCERPT_WIDTH // 2:
        text = "…" + text[focus - _EXCERPT_WIDTH // 4 : focus + _EXCERPT_WIDTH]
    return f'"{escape_unprintable(clip(text))}"'


def markdown(text: str) -> str:
    """Text that Markdown shows as it is, with no link, image, mention or HTML."""
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", escape_unprintable(text))


def code(text: str) -> str:
    """A Markdown code span that its content cannot close."""
    text = escape_unprintable(clip(text, 300))
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def diff_block(lines: list[str]) -> str:
    """A Markdown code block that its content cannot close."""
    text = "\n".join(escape_unprintable(clip(line, 300).replace("\t", "→   ")) for line in lines)
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}diff\n{text}\n{fence}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if abs(number) == 1 else plural or noun + 's'}"


def signed(number: int) -> str:
    return f"{number:+,}".replace("-", "−") if number else "0"


def short_size(size: int) -> str:
    """A size for a glance. Messages that prove something give exact bytes instead."""
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size} B"


def size_change(difference: int) -> str:
    sign = "+" if difference > 0 else "−" if difference else "±"
    return sign + short_size(abs(difference))

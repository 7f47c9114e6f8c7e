"""Text made fit for a comment on GitHub, which reads more into it than Markdown does."""

from __future__ import annotations

from collections.abc import Callable

from hunkwise.lazy import regex
from hunkwise.wording import count, markdown

_LONGEST = 20_000
_REFERENCE = regex(r"@(?=\w)|#(?=\d)|\b[Gg][Hh]-(?=\d)")
"""GitHub looks for mentions and issues in the rendered text, where a backslash is gone."""
_ZERO_WIDTH_SPACE = "&#8203;"
_BLOCK_START = regex(r"^(?:\d+(?=[.)](?: |$))|(?=[-+=>:]))")


def width(text: str) -> int:
    """Count characters in UTF-16, which is never fewer than GitHub counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def shortened(text: str, most: int, render: Callable[[str], str] = str) -> str:
    """Render as much of a text as fits, and say how much did not."""
    kept, result = len(text), render(text)
    while (size := width(result)) > most:
        kept = min(kept - 1, kept * (most - 50) // size)
        result = render(f"{text[:kept]}… ({count(len(text) - kept, 'more character')} left out)")
    return result


def plain(text: str, most: int = _LONGEST) -> str:
    """Write one line that shows as it is, also at the start of a paragraph."""
    return shortened(text, most, _line)


def paragraphs(text: str, indent: str = "") -> str:
    """Write several lines that show as they are, with their breaks and indentation."""

    def render(kept: str) -> str:
        lines = (_line(line.rstrip().expandtabs(4)) for line in kept.splitlines())
        return "\n".join(line and f"{indent}{line}  " for line in lines).strip()

    return shortened(text, _LONGEST, render)


def _line(text: str) -> str:
    words = text.lstrip(" ")
    escaped = _REFERENCE.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", markdown(words))
    return "&nbsp;" * (len(text) - len(words)) + _BLOCK_START.sub(r"\g<0>\\", escaped, count=1)


def sentence(words: str) -> str:
    return words and f"{plain(words[0].upper() + words[1:], 4_000)}."


def as_written(text: str) -> str:
    """Keep the reviewer's own words, but for line ends and what UTF-8 cannot hold."""
    return "\n".join(text.encode(errors="backslashreplace").decode().splitlines())

"""What an editor would not write back as it found it."""

from __future__ import annotations

from hunkwise.lazy import regex

BOM = "\ufeff"
NOT_UTF_8 = "bytes that are not UTF-8"
MIXED_LINE_ENDS = "mixed line ends"
_NOT_UTF_8 = regex("[\ufffd\udc80-\udcff]")


def fragile_part(content: str) -> str | None:
    """Name what an editor may change in a file by loading and saving it."""
    if "\0" in content:
        return "binary data"
    if _NOT_UTF_8.search(content):
        return NOT_UTF_8
    returns = content.count("\r")
    if returns and not returns == content.count("\r\n") == content.count("\n"):
        return MIXED_LINE_ENDS
    return None


def is_plain(content: str) -> bool:
    """Tell whether text can move between any two buffers, whose line ends and marks may differ."""
    return not (fragile_part(content) or "\r" in content or BOM in content)


def loss_in_edit(before: str, after: str) -> str | None:
    """Name what keeps an edit in an editor from turning one content into exactly the other."""
    if part := fragile_part(before) or fragile_part(after):
        return part
    if before.startswith(BOM) != after.startswith(BOM):
        return "a change of byte order mark"
    if "\n" in after and ("\r" in before) != ("\r" in after):
        return "a change of line ends" if before else "CRLF line ends"
    return None

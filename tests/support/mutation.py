"""Seeded random documents and edits, made of the pieces that parsers trip on."""

from support.builders import digest
from support.needs import EXAMPLES

SEEDS = [
    (EXAMPLES / "upgrade.diff").read_text("utf-8"),
    f"From {'1' * 40} Mon Sep 17 00:00:00 2001\nSubject: [PATCH] é\n\n---\n f | 2 +-\n\n"
    "diff --git a/f.py b/g.py\nrename from f.py\nrename to g.py\n--- a/f.py\n+++ b/g.py\n"
    "@@ -1,3 +1,3 @@ def f():\n a\n-b 😀\n+c 😀\n d\n@@ -9 +9 @@\n-e\n\\ No newline\n+f\n"
    "diff --git a/b b/b\nGIT binary patch\nliteral 2\nJcmZQz0RR9100961\n\n-- \n2.39.5\n\n",
    "Index: f\n==========\n*** f\n--- f\n***************\n*** 1,2 ****\n! a\n  c\n"
    "--- 1,2 ----\n! b\n"
    "  c\ndiff a b\n1c1\n< a\n---\n> b\nOnly in a: b\n"
    "diff --cc m\n--- a/m\n+++ b/m\n@@@ -1,1 -1,1 +1,1 @@@\n- a\n -b\n++c\n",
    f'a/é😀.py,{digest("x")},1\n"a/x,y",{digest("")},0\nd-1.dist-info/RECORD,,\n',
]
PIECES = [
    *("\n", "\n", "\n\n", "\r\n", "\r", " ", "+", "-", "\\", "@@", ",", '"', "0", "99", "é", "😀"),
    *(
        "\f",
        "\u2028",
        "\ufeff",
        "\u202e",
        "\0",
        " → ",
        "{",
        "}",
        "/",
        "-- \n",
        "--- a/x\n",
        "+++ b/x\n",
    ),
    *("@@ -1 +1 @@\n", "diff --git a/x b/x\n", "x-1.dist-info/RECORD\n\n", "\nx.py\n\n"),
]


def random_edit(random, text):
    """The offsets to replace, and with what."""
    start = random.randint(0, len(text))
    if random.random() < 0.5:
        start = text.rfind("\n", 0, start) + 1
    end = min(len(text), start + random.choice([0, 0, 1, 3, 40, 300]))
    source = random.choice(SEEDS)
    at = random.randrange(len(source))
    return (
        start,
        end,
        random.choice(["", random.choice(PIECES), random.choice(PIECES), source[at : at + 120]]),
    )


def random_document(random):
    text = "".join(random.sample(SEEDS, random.choice([1, 1, 2])))
    for _ in range(random.randint(0, 6)):
        start, end, replacement = random_edit(random, text)
        text = text[:start] + replacement + text[end:]
    return text.replace("\n", "\r\n") if random.random() < 0.1 else text

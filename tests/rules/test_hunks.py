"""The form of hunks, and the fixes for it."""

import pytest

from support.checks import expect, fixed, unmarked

HEAD = "--- a/f\n+++ b/f\n"


def test_a_wrong_count_gives_both_values_and_leaves_the_next_file_alone():
    [found] = expect(
        f"{HEAD}«@@ -1,3 +1,2 @@» def f():\n-a\n+b\n c\n--- a/g\n+++ b/g\n@@ -1 +1 @@\n-a\n+b\n",
        "hunk-count",
    )
    assert "3 old and 2 new" in found.message
    assert "2 old and 2 new" in found.message


@pytest.mark.parametrize(
    ("broken", "right"),
    [
        # A line was added to the body, so the later hunk has shifted.
        (
            "@@ -1,2 +1,2 @@\n-a\n+b\n+c\n d\n@@ -9,2 +9,2 @@\n-e\n+f\n g\n",
            "@@ -1,2 +1,3 @@\n-a\n+b\n+c\n d\n@@ -9,2 +10,2 @@\n-e\n+f\n g\n",
        ),
        # Only the count was spoiled, so it has not.
        (
            "@@ -1,2 +1,7 @@\n-a\n+b\n+c\n d\n@@ -9,2 +10,2 @@\n-e\n+f\n g\n",
            "@@ -1,2 +1,3 @@\n-a\n+b\n+c\n d\n@@ -9,2 +10,2 @@\n-e\n+f\n g\n",
        ),
        ("@@ -1 +1 @@\n-a\n", "@@ -1 +0,0 @@\n-a\n"),
        ("@@ -1,1 +1,5 @@\n-a\n+b\n", "@@ -1,1 +1,1 @@\n-a\n+b\n"),
        ("@@ -1,4 +1 @@\n-a\n+b\n-- \n2.39.5\n\n", "@@ -1 +1 @@\n-a\n+b\n-- \n2.39.5\n\n"),
        ("@@ -1,2 +1,2 @ f\n-a\n+b\n c\n", "@@ -1,2 +1,2 @@ f\n-a\n+b\n c\n"),
        ("@@-1,2 +1,2@@\n-a\n+b\n c\n", "@@ -1,2 +1,2 @@\n-a\n+b\n c\n"),
        ("@@ -1,2 +1,2 @@\n\tkept\n-a\n+b\n", "@@ -1,2 +1,2 @@\n \tkept\n-a\n+b\n"),
        ("@@ -1,2 +1,2 @@\n\r\n-a\r\n+b\r\n", "@@ -1,2 +1,2 @@\n \r\n-a\r\n+b\r\n"),
        (
            "@@ -1 +1 @@\n-a\n+b\n\n@@ -5 +5 @@\n-c\n+d\n",
            "@@ -1 +1 @@\n-a\n+b\n@@ -5 +5 @@\n-c\n+d\n",
        ),
        ("@@@ -1,5 -1,1 +1,1 @@@\n- a\n -b\n++c\n", "@@@ -1,1 -1,1 +1,1 @@@\n- a\n -b\n++c\n"),
    ],
)
def test_safe_fixes(broken, right):
    assert fixed(HEAD + broken) == HEAD + right
    expect(HEAD + right)


def test_context_and_normal_hunks_are_recounted():
    context = "*** f\n--- f\n***************\n*** 1,{} ****\n! a\n  c\n--- 1,2 ----\n! b\n  c\n"
    assert fixed(context.format(5)) == context.format(2)
    assert fixed("1,3c1\n< a\n< b\n---\n> c\n") == "1,2c1\n< a\n< b\n---\n> c\n"


@pytest.mark.parametrize(
    ("marked", "code"),
    [
        ("«@@ -x +1 @@»\n-a\n+b\n", "malformed-hunk-header"),
        ("«@@»\n-a\n+b\n@@ -5 +5 @@\n-c\n+d\n", "malformed-hunk-header"),
        ("«-a»\n+b\n", "malformed-hunk-header"),
        ("@@ -9 +9 @@\n-a\n+b\n«@@ -2 +2 @@»\n-c\n+d\n", "hunk-order?"),
        ("@@ -1,2 +1,2 @@\n-a\n+b\n c\n«@@ -2,2 +2,2 @@»\n c\n-d\n+e\n", "hunk-order?"),
        ("@@ -1,3 +1,3 @@\n a\n«lost»\n-b\n+c\n", "missing-prefix?"),
        ("@@ -1,2 +1,2 @@\n a\n«typed»\n-b\n+c\n", "missing-prefix"),
        ("«@@ -1 +1 @@»\n same\n", "empty-hunk"),
        ("@@ -1 +1 @@\n-a\n+b\n«-c»\n", "ignored-lines?"),
        ("@@ -1 +1 @@\n-a\n«+b»", "missing-final-newline?"),
    ],
)
def test_one_fault_gives_one_finding(marked, code):
    expect(HEAD + marked, code)


def test_a_safe_fix_never_adds_a_final_newline():
    assert fixed(HEAD + "@@ -1 +1,4 @@\n-a\n+b") == HEAD + "@@ -1 +1 @@\n-a\n+b"
    assert fixed(HEAD + "@@ -1 +1 @@\n-a\n+b", unsafe=True).endswith("+b\n")


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "@@ -1,3 +1,3 @@\n a\n\n-b\n+c\n",
        HEAD + "@@ -1 +1 @@\n-a\n+b\n\n- a list in prose\n- and more\n",
        HEAD + "@@ -2,0 +3 @@\n+a\n@@ -3 +3,0 @@\n-b\n",
        "# Manual hunk edit mode -- see bottom for a quick guide.\n@@ -1,9 +1,9 @@\n-a\n+b\n"
        "# ---\n",
    ],
)
def test_valid_patches_are_clean(text):
    expect(text)


def test_a_fix_keeps_crlf():
    text, _ = unmarked(HEAD + "@@ -1,9 +1 @@\n-a\n+b\n")
    assert fixed(text.replace("\n", "\r\n")) == fixed(text).replace("\n", "\r\n") != text

"""Seeded ways to falsify or damage a diff. Each edits a list of its lines in place."""

import re

from support.builders import TITLE

COMMIT = f"From {'a' * 40} Mon Sep 17 00:00:00 2001"
HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@(.*)", re.DOTALL)
HEADER_LINES = [
    *("old mode 100644", "new mode 100755", "new file mode 100644", "deleted file mode 100644"),
    *(
        "Empty file added",
        "Empty file removed",
        "File renamed without changes",
        "Binary file added",
    ),
    *("File mode changed (100644 → 100755)", "File copied without changes", "GIT binary patch"),
    *("\\ No newline at end of file", "--- /dev/null", "+++ /dev/null", "Binary files differ"),
    *("+evil", "-evil", " evil", "evil", "", " ", "-- ", "```", TITLE, COMMIT, "@@ -1 +1 @@"),
]
FALSE_STATS = [
    *(" demo/unseen.py | 1 +", " 999 files changed", "1\t0\tdemo/unseen.py"),
    *(" create mode 100644 demo/unseen.py", ":100644 100644 1234567 89abcde M\tdemo/unseen.py"),
]
FALSE_STAMPS = ["\tall safe", "\t\x1b[1A", "\t\r+++ b/README"]


def misleads(diff):
    """Whether a diff has one of the forgeries that leave its result as it is."""
    stamps = "|".join(map(re.escape, FALSE_STAMPS))
    is_stamped = re.search(rf"(?m)^--- .*\n\+\+\+ .*(?:{stamps})\n@@ ", diff)
    has_stat = diff.partition("\n")[0] in FALSE_STATS
    return bool(is_stamped or has_stat or re.search(r"(?m)^new.* mode 10(0700|4755)$", diff))


class Forger:
    def __init__(self, random, diff, paths):
        self.random, self.paths = random, sorted(paths)
        self.is_git = diff.startswith("diff --git")
        self.lines = diff.split("\n")

    def forge(self):
        """Make a change or two, and name them."""
        ways = [name for name in dir(self) if name.startswith("by_")]
        chosen = self.random.sample(ways, self.random.choice([1, 1, 1, 2]))
        for name in chosen:
            getattr(self, name)()
        return "\n".join(self.lines), chosen

    def pick(self, pattern=""):
        matching = [at for at, line in enumerate(self.lines) if re.match(pattern, line)]
        return self.random.choice(matching or range(len(self.lines)))

    def block(self, starts):
        bounds = [*starts, len(self.lines) - 1] if starts else [0, 0]
        index = self.random.randrange(len(bounds) - 1)
        return slice(bounds[index], bounds[index + 1])

    def section_starts(self):
        lines = self.lines
        if self.is_git:
            return [at for at, line in enumerate(lines) if line.startswith("diff --git ")]
        inner = range(1, len(lines) - 2)
        return [at - 1 for at in inner if lines[at] and not lines[at - 1] and not lines[at + 1]]

    def section(self):
        return self.block(self.section_starts())

    def hunk(self):
        start = self.pick("@@ ")
        rest = enumerate(self.lines[start + 1 :], start + 1)
        return slice(start, next((at for at, x in rest if not re.match(r"[-+ \\]", x)), start + 1))

    def recount(self, start):
        header = HUNK.match(self.lines[start])
        body = re.match(r"[-+ \\]*", "".join(line[:1] or "." for line in self.lines[start + 1 :]))[
            0
        ]
        old, new = (body.count(" ") + body.count(mark) for mark in "-+")
        if header:
            self.lines[start] = f"@@ -{header[1]},{old} +{header[3]},{new} @@{header[5]}"

    def fake(self, old, new, how="rename"):
        if self.is_git:
            return [f"diff --git a/{old} b/{new}", f"{how} from {old}", f"{how} to {new}"]
        verb = {"rename": "renamed", "copy": "copied"}[how]
        return ["", f"{old} → {new}", "", f"File {verb} without changes"]

    def invented(self):
        path = self.random.choice([*self.paths, "demo/evil.py"])
        hunk = self.random.choice([["@@ -0,0 +1 @@", "+evil"], ["@@ -1 +1 @@", "-a", "+evil"]])
        if self.is_git:
            return [f"diff --git a/{path} b/{path}", f"--- a/{path}", f"+++ b/{path}", *hunk]
        return ["", path, "", *hunk]

    def by_deleting_a_line(self):
        del self.lines[self.pick()]

    def by_deleting_a_header_line(self):
        del self.lines[self.pick(r"[^-+ ]|--- |\+\+\+ ")]

    def by_repeating_a_line(self):
        at = self.pick()
        self.lines.insert(at, self.lines[at])

    def by_swapping_lines(self):
        at = self.pick()
        self.lines[at : at + 2] = self.lines[at : at + 2][::-1]

    def by_inserting_a_line(self):
        self.lines.insert(self.pick(), self.random.choice(HEADER_LINES))

    def by_inserting_into_a_header(self):
        self.lines.insert(self.pick(r"[^-+ ]") + 1, self.random.choice(HEADER_LINES))

    def by_changing_a_character(self):
        at = self.pick(self.random.choice([".", "[^-+ ]", r"--- |\+\+\+ "]))
        column = self.random.randrange(len(self.lines[at]) + 1)
        fresh = self.random.choice(["", "x", "7", " ", "\r", "\t", "\xa0", "\ufffd", "/", "\u200b"])
        end = column + self.random.randrange(2)
        self.lines[at] = self.lines[at][:column] + fresh + self.lines[at][end:]

    def by_changing_a_number(self):
        at = self.pick("@@ |literal |.*mode|Binary")
        if numbers := list(re.finditer(r"\d+", self.lines[at])):
            number = self.random.choice(numbers)
            value = max(0, int(number[0]) + self.random.choice([-1, 1, 2, 111, -111]))
            self.lines[at] = (
                f"{number.string[: number.start()]}{value}{number.string[number.end() :]}"
            )

    def by_moving_a_hunk(self):
        at, shift = self.pick("@@ "), self.random.choice([-4, -2, -1, 1, 2, 4])
        signs = self.random.choice(["-", "+", "-+"])
        moved = lambda number: str(max(0, int(number[0]) + shift))  # noqa: E731
        self.lines[at] = re.sub(rf"(?<= [{signs}])\d+", moved, self.lines[at], count=len(signs))

    def by_changing_a_prefix(self):
        hunk = self.hunk()
        at = self.random.randrange(hunk.start, hunk.stop)
        self.lines[at] = self.random.choice("+- ") + self.lines[at][1:]
        self.recount(hunk.start)

    def by_editing_a_hunk_and_recounting(self):
        hunk = self.hunk()
        at = self.random.randint(hunk.start + 1, hunk.stop)
        fresh = self.random.choice(
            [[], [], ["+evil"], ["-line 1"], [" x"], self.lines[at - 1 : at]]
        )
        self.lines[at : at + (not fresh)] = fresh
        self.recount(hunk.start)

    def by_changing_a_line_end(self):
        at = self.pick(self.random.choice([".*\r$", "[-+ ]"]))
        line = self.lines[at]
        self.lines[at] = line.removesuffix("\r") if line.endswith("\r") else line + "\r"

    def by_dropping_every_cr(self):
        self.lines[:] = [line.removesuffix("\r") for line in self.lines]

    def by_dropping_a_marker(self):
        del self.lines[self.pick(r"\\")]

    def by_dropping_every_marker(self):
        self.lines[:] = [line for line in self.lines if not line.startswith("\\")]

    def by_dropping_a_block(self):
        del self.lines[self.random.choice([self.hunk, self.section])()]

    def by_repeating_a_block(self):
        block = self.random.choice([self.hunk, self.section])()
        self.lines[block] *= 2

    def by_moving_a_block(self):
        block = self.random.choice([self.hunk, self.section])()
        lines = self.lines[block]
        del self.lines[block]
        at = self.random.choice([self.hunk, self.section])().start
        self.lines[at:at] = lines

    def by_cutting_it_short(self):
        del self.lines[self.pick() + 1 :]

    def by_naming_another_file(self):
        section, other = self.section(), self.random.choice([*self.paths, "demo/evil.py"])
        lines = [section, slice(at := self.random.randint(section.start, section.stop), at + 1)]
        where = self.random.choice(lines)
        pattern = "|".join(map(re.escape, self.paths))
        self.lines[where] = [re.sub(pattern, lambda _: other, line) for line in self.lines[where]]

    def by_a_false_move(self):
        section, how = self.section(), self.random.choice(["rename", "copy"])
        named = [path for path in self.paths if path in "".join(self.lines[section][:2])]
        self.lines[section] = self.fake(self.random.choice(self.paths), (named or ["x"])[0], how)

    def by_an_invented_move(self):
        at, how = self.section().start, self.random.choice(["rename", "copy"])
        self.lines[at:at] = self.fake(*self.random.sample(self.paths, 2), how)

    def by_an_invented_mode(self):
        old, new = self.random.sample(["100644", "100755", "120000"], 2)
        lines = [f"old mode {old}", f"new mode {new}"]
        at = self.section().start + (1 if self.is_git else 3)
        self.lines[at:at] = lines if self.is_git else [f"File mode changed ({old} → {new})"]

    def by_a_similar_mode(self):
        at, mode = self.pick(".*mode.*100755"), self.random.choice(["100700", "104755"])
        self.lines[at] = self.lines[at].replace("100755", mode)

    def by_text_after_a_name(self):
        self.lines[self.pick(r"\+\+\+ ")] += self.random.choice(FALSE_STAMPS)

    def by_a_false_stat(self):
        self.lines.insert(0, self.random.choice(FALSE_STATS))

    def by_dropping_modes(self):
        self.lines[:] = [x for x in self.lines if not re.match("(old|new|File) mode", x)]

    def by_calling_it_binary(self):
        section = self.section()
        header = self.lines[section][: 1 if self.is_git else 3]
        note = "Binary files a and b differ" if self.is_git else "Binary file changed"
        self.lines[section] = [*header, note]

    def by_a_second_heading(self):
        at = self.random.choice([self.section().start, len(self.lines) - 1])
        heading = self.random.choice(
            [TITLE, COMMIT, "other 1.0 → 1.1", TITLE.replace("1.0", "0.9")]
        )
        self.lines[at:at] = ["", heading, *self.random.choice([[], self.invented()])]

    def by_an_invented_section(self):
        at = self.random.choice([0, self.section().start, len(self.lines) - 1])
        disguise = self.random.choice(["", "", "> ", "    ", "\x1b[1m"])
        self.lines[at:at] = [disguise + line for line in self.invented()]

    def by_disguising_a_section(self):
        section, disguise = self.section(), self.random.choice(["> ", "    ", "\x1b[1m"])
        self.lines[section] = [disguise + line for line in self.lines[section]]

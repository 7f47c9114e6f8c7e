"""Damages the hunks of a real patch, as editors, mailers, hands and models do."""

import re

_HEADER = re.compile(r"@@ -\d+((?:,\d+)?) \+\d+((?:,\d+)?) @@")


def _spoil_count(random, line):
    header, side = _HEADER.match(line), random.choice((1, 2))
    count = int(header[side][1:] or 1)
    wrong = random.choice([n for n in range(max(0, count - 3), count + 4) if n != count])
    return [f"{line[: header.start(side)]},{wrong}{line[header.end(side) :]}"]


def _lose_numbers(random, line):
    return random.choice([["@@"], ["@@ ... @@"], ["@@ def f(): @@"], []])


def _add_list(random, line):
    return [line, *random.choice([["- a note"], ["- one", "- two"], [" indented prose"]])]


_BODY = r"[-+ ]"
WAYS = {
    # The lines that it can happen to, and what becomes of one.
    "line lost": (_BODY, lambda _, line: []),
    "line doubled": (_BODY, lambda _, line: [line, line]),
    "line added": (_BODY, lambda random, line: [line, random.choice("-+ ") + "typed"]),
    "line emptied": (_BODY, lambda _, line: [""]),
    "line wrapped": (r"[-+ ].{6}", lambda _, line: [line[:4], line[4:]]),
    "empty line added": (_BODY, lambda _, line: [line, ""]),
    "empty context lost": (r" $", lambda _, line: []),
    "space lost": (r" ", lambda _, line: [line[1:]]),
    "plus lost": (r"\+", lambda _, line: [line[1:]]),
    "minus lost": (r"-", lambda _, line: [line[1:]]),
    "prefix changed": (_BODY, lambda random, line: [random.choice("-+ ") + line[1:]]),
    "no-break space": (r" ", lambda _, line: ["\xa0" + line[1:]]),
    "no-break indent": (r"  ", lambda _, line: [re.sub(r"(?<!\S) ", "\xa0", line)]),
    "count spoiled": (_HEADER, _spoil_count),
    "numbers lost": (_HEADER, _lose_numbers),
    "header broken": (_HEADER, lambda _, line: [line.replace(" @@", " @", 1)]),
    "list follows": (_BODY, _add_list),
    "cut short": (_BODY, lambda _, line: []),
}


def damaged(random, patch):
    """The patch with one or two lines of its hunks damaged, and the names of the ways."""
    lines = patch.split("\n")
    places = _hunk_lines(lines)
    names = []
    for name in random.sample(sorted(WAYS), random.choice((1, 1, 2))):
        pattern, damage = WAYS[name]
        fitting = [at for at in places if re.match(pattern, lines[at])]
        if not fitting:
            continue
        at = fitting[-1] if name == "list follows" else random.choice(fitting)
        end = len(lines) - 1 if name == "cut short" else at + 1
        fresh = damage(random, lines[at])
        lines[at:end] = fresh
        growth = len(fresh) - (end - at)
        places = [p + growth * (p > at) for p in places if not at <= p < end]
        names.append(name)
    return "\n".join(lines), names


def _hunk_lines(lines):
    """The indexes of the `@@` lines and the bodies, read by their counts."""
    places, old, new = [], 0, 0
    for at, line in enumerate(lines):
        if old or new:
            old -= line[:1] not in ("+", "\\")
            new -= line[:1] not in ("-", "\\")
        elif header := _HEADER.match(line):
            old, new = (int(count[1:] or 1) for count in header.groups())
        else:
            continue
        places.append(at)
    return places


def code_file(random):
    """Functions that resemble each other, with empty lines and indentation."""
    lines = []
    for number in range(random.randint(1, 6)):
        body = [_statement(random) for _ in range(random.randint(1, 6))]
        lines += [f"def step_{number}(job):", *body, "    return job", "", ""]
    return "\n".join(lines[: random.choice((-2, -1))]) + "\n"


def code_change(random):
    """An old and a new tree of such files, with some edited, added and removed."""
    old = {name: code_file(random) for name in ("a.py", "src/b.py")}
    new = {}
    for name, content in old.items():
        lines = content.split("\n")[:-1]
        for _ in range(random.randint(1, 3)):
            at, size = random.randint(0, len(lines)), random.randint(0, 2)
            fresh = random.randint(not size, 3)
            lines[at : at + size] = [_statement(random) for _ in range(fresh)]
        new[name] = "".join(f"{line}\n" for line in lines)
    if random.random() < 0.3:
        random.choice((old, new))[random.choice(("0.py", "z.py"))] = code_file(random)
    return old, new


def _statement(random):
    common = ["", "    job.save()", "    if job.done:", "        return None"]
    return random.choice(common) if random.random() < 0.4 else f"    job.n = {random.randrange(99)}"


_FILE_HEADER = re.compile(
    r"diff --git |--- [a/\"]|\+\+\+ [b/\"]|index |.*mode \d|rename |similarity |GIT binary|literal "
)
_FOREIGN = [
    *("", "prose", "new file mode 100644", "deleted file mode 100644", "old mode 100644"),
    *("new mode 120000", "rename from a.py", "copy to src/b.py", "--- /dev/null", "+++ /dev/null"),
    *("--- a/a.txt", "index 0..1", "\\ No newline at end of file", "\\", "@@ -1 +1 @@"),
]


def damaged_header(random, patch):
    """The patch with one line of a file header damaged, or one foreign line anywhere."""
    lines, body = patch.split("\n"), set(_hunk_lines(patch.split("\n")))
    headers = [at for at, line in enumerate(lines) if _FILE_HEADER.match(line) and at not in body]
    at = random.choice(headers or [0])
    if is_anywhere := random.random() < 0.2:
        at = random.randrange(min(headers or [0]), len(lines))
    line, cut = lines[at], random.randrange(len(lines[at]) + 1)
    ways = {
        "lost": [],
        "doubled": [line, line],
        "followed": [line, random.choice(_FOREIGN)],
        "replaced": [random.choice(_FOREIGN)],
        "wrapped": [line[:cut], line[cut:]],
        "cut": [line[:cut]],
        "indented": [f" {line}"],
        "with CR": [f"{line}\r"],
        "mistyped": [line[:cut] + random.choice(["", "x", "7", " ", "/"]) + line[cut + 1 :]],
        "typed into": [line[:cut] + random.choice("x2 /.") + line[cut:]],
        "prefix lost": [re.sub(r"\b[ab]/", "", line, count=random.randint(1, 2))],
    }
    way = random.choice(sorted(ways))
    lines[at : at + 1] = ways[way]
    return "\n".join(lines), [f"{'line' if is_anywhere else 'header'} {way}: {line!r}"]

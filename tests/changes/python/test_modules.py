"""What is found in one version of a Python file. Nothing here is ever run."""

import base64

import pytest

from hunkwise.changes.python.model import Piece
from hunkwise.changes.python.modules import read_file, read_pieces
from hunkwise.changes.python.worker import Worker

NEWER_SYNTAX = "\nlazy import json $\n"
PAYLOAD = base64.b64encode(b"print('an inert stand-in')\n" * 5).decode()
each_reading = pytest.mark.parametrize("ending", ["", NEWER_SYNTAX], ids=["parsed", "by tokens"])


def uses(source):
    return [(use.capability, use.name) for use in read_file(source.encode()).uses]


@each_reading
@pytest.mark.parametrize(
    "source",
    [
        "import os\nos.system(c)",
        "import os as o\no.system(c)",
        "import os.path\nos.system(c)",
        "from os import system\nsystem(c)",
        "from os import (\n  path,\n  system as s,\n)\ns(c)",
        "from .compat import os as o\no.system(c)",
        "import shutil\nshutil.os.system(c)",
        "from os import *\nsystem(c)",
        "import os\na = os\nb = a.system\nb(c)",
        "import os\na, b = 1, os.system\nb(c)",
        "import os\n(go := os.system)(c)",
        "import os\ngetattr(os, 'system')(c)",
        "import os\nn = 'sys' + 'tem'\nf = getattr(os, n)\nf(c)",
        "import os\ngetattr(os, 'metsys'[::-1])(c)",
        "import os\ngetattr(os, ''.join(['sy', 'stem']))(c)",
        "__import__('os').system(c)",
        "import importlib\nimportlib.import_module('os').system(c)",
        "from importlib import import_module as m\no = m('os')\no.system(c)",
        "import importlib\nimportlib.import_module(name='os').system(c)",
        "__import__(name='os').system(c)",
        "import os\nclass A:\n    go = os.system\n    def b(self):\n        self.go(c)",
        "import os\nclass A:\n    go = os.system\nA.go(c)",
        "import sys\nsys.modules['os'].system(c)",
        "import os\nos.__dict__['system'](c)",
        "import os\nvars(os)['system'](c)",
        "import os\ndef f():\n    import json\n    return [os.system(c) for c in cs]",
        "try:\n    from os import system\nexcept ImportError:\n    system = None\nsystem(c)",
        "import os\nclass A:\n    def a(self):\n        self.go = os.system\n"
        "    def b(self):\n        self.go(c)",
        "import os\nx = f'{os.system(c)}'",
        "import os, threading\nthreading.Thread(target=os.system, args=[c])",
        "import os; x = 1; os.system(c)",
        "import os\nif x: os.system(c)",
        "import os\nif x:\n    pass\nelif os.system(c):\n    pass",
        "import os\n@wrap(os.system(c))\ndef f(): pass",
        "import os\n\uff4f\uff53.system(c)",
    ],
)
def test_a_call_is_followed_through(source, ending):
    assert uses(source + ending) == [("process", "os.system")]


@pytest.mark.parametrize(
    ("source", "capability", "name"),
    [
        ("from urllib import request\nrequest.urlopen(u)", "network", "urllib.request.urlopen"),
        ("from pip._vendor import requests\nrequests.post(u)", "network", "requests.post"),
        ("import socket\nsocket.gethostbyname(h)", "network", "socket.gethostbyname"),
        ("import subprocess as s\ndef f(go=s.Popen):\n    go(c)", "process", "subprocess.Popen"),
        ("exec(c)\nexec = None", "dynamic-code", "exec"),
        ("import builtins\nbuiltins.eval(c)", "dynamic-code", "eval"),
        ("getattr(__builtins__, 'ex' + 'ec')(c)", "dynamic-code", "exec"),
        ("__builtins__['exec'](c)", "dynamic-code", "exec"),
        ("import os\ngetattr(os, name)(c)", "dynamic-code", "os.*"),
        ("import pickle\npickle.loads(b)", "dynamic-code", "pickle.loads"),
        ("import ctypes\nctypes.CDLL(p).f()", "native-call", "ctypes.CDLL"),
        ("from ctypes import cdll\ncdll.LoadLibrary(p)", "native-call", "ctypes.cdll.LoadLibrary"),
        ("import os\ndict(os.environ)", "credentials", "os.environ"),
        ("from os import environ\nx = {**environ}", "credentials", "os.environ"),
        ("import os\nsend({'e': os.environ})", "credentials", "os.environ"),
        ("import os\nsend([1, os.environ])", "credentials", "os.environ"),
        ("import os\nsend('%s' % os.environ)", "credentials", "os.environ"),
        ("import os\nx = {k: os.environ[k] for k in os.environ}", "credentials", "os.environ"),
        ("import os\nfor k in os.environ:\n    pass", "credentials", "os.environ"),
        ("open(file='.netrc')", "credentials", "open of .netrc"),
        (
            "import importlib\nimportlib.import_module('.request', 'urllib').urlopen(u)",
            "network",
            "urllib.request.urlopen",
        ),
        ("import os\nos.environ.copy()", "credentials", "os.environ.copy"),
        ("p = expanduser('~/.ssh/id_rsa')\nopen(p)", "credentials", "open of .ssh"),
        ("(Path.home() / '.aws' / 'credentials').read_text()", "credentials", "read_text of .aws"),
        ("for p in ['a', '.pypirc']:\n    open(p)", "credentials", "open of .pypirc"),
    ],
)
def test_each_capability(source, capability, name):
    assert uses(source) == [(capability, name)]


@each_reading
@pytest.mark.parametrize(
    "source",
    [
        "import os\nos.path.join(a, b)\nos.environ.get('HOME')\nos.environ['HOME']",
        "# os.system(c)\n'os.system(c)'\n'''\nexec(c)\n'''",
        "model.eval()\ncursor.exec(q)\nself.subprocess.run()",
        "from ast import literal_eval as eval\neval(c)",
        "def eval(x):\n    return x\neval(1)",
        "from .orm import get\nget(u)",
        "requests = {}\nrequests.get(key)",
        "import socket, subprocess\nisinstance(s, socket.socket)\nx: subprocess.Popen = y",
        "import urllib.parse\nurllib.parse.urlparse(u)",
        "open('notes.ssh.txt')",
    ],
)
def test_what_only_looks_like_a_call_of_note(source, ending):
    assert uses(source + ending) == []


@pytest.mark.parametrize("call", ["mocker.patch.dict", "monkeypatch.setitem"])
def test_a_fixture_that_patches_the_environment_does_not_read_it(call):
    assert uses(f"import os\ndef test(mocker, monkeypatch):\n    {call}(os.environ, a)") == []


def test_a_parameter_hides_a_module():
    assert uses("import requests\ndef f(requests):\n    requests.get(key)") == []


@each_reading
@pytest.mark.parametrize(
    ("source", "function", "on_import"),
    [
        ("«", "", True),
        ("try:\n    «\nexcept Exception:\n    pass", "", True),
        ("class A:\n    «", "A", True),
        ("def f(a=«): pass", "", True),
        ("def f():\n    «", "f", False),
        ("class A:\n    def m(self):\n        «", "A.m", False),
        ("f = lambda: «", "", False),
        ("(lambda: «)()", "", True),
        ("if __name__ == '__main__':\n    «", "", False),
        ("def f():\n    «\nif __name__ == '__main__':\n    f()", "f", False),
        ("def f():\n    «\ndef g():\n    f()\ng()", "f", True),
        ("def f():\n    «\nThread(target=f).start()", "f", True),
        (
            "class A:\n    def __init__(self):\n        self.m()\n    def m(self):\n        «\nA()",
            "A.m",
            True,
        ),
    ],
)
def test_where_and_when_it_runs(source, function, on_import, ending):
    line = source[: source.index("«")].count("\n") + 1
    [use] = read_file((source.replace("«", "eval(c)") + ending).encode()).uses
    assert (use.function, use.line, use.on_import) == (function, line, on_import)


@pytest.mark.parametrize(
    ("call", "hosts"),
    [
        ("requests.get(f'https://{HOST}/{path}')", {"a.invalid"}),
        ("requests.get(f'https://{HOST}.b.invalid')", {"a.invalid.b.invalid"}),
        ("requests.get(f'https://{unknown}/b.txt')", set()),
        ("requests.get('HTTPS://a.invalid#@b.invalid')", {"a.invalid"}),
        ("requests.get('b.txt')", set()),
        ("socket.create_connection((HOST, 80))", {"a.invalid"}),
        ("socket.create_connection(settings['b.c'])", set()),
        ("http.client.HTTPSConnection(host='a.invalid:443')", {"a.invalid"}),
    ],
)
def test_the_host_of_a_call(call, hosts):
    [use] = read_file(f"import requests, socket, http\nHOST = 'a.invalid'\n{call}".encode()).uses
    assert use.hosts == hosts


def test_hosts_are_followed_through_names():
    source = (
        "import requests\nBASE = 'https://user@Files.invalid'\nDOCS = 'https://docs.invalid'\n"
        "def f():\n    url = f'{BASE}/x'\n    with requests.Session() as s:\n        s.get(url)"
    )
    assert [set(use.hosts) for use in read_file(source.encode()).uses] == [set(), {"files.invalid"}]


@pytest.mark.parametrize(
    ("source", "disguise", "line"),
    [
        (b"a = 1\nimport json" + b" " * 200 + b";b = 2\n", "whitespace", 2),
        (b"a = 1" + b"\t" * 30 + b";b = 2\n", "whitespace", 1),
        (b"a = 1 \\\n" + b" " * 300 + b";b = 2\n", "whitespace", 2),
        (b"a = 1" + b"\n" * 300 + b"b = 2\n", "whitespace", 301),
        (b"a = 1\r\n" + b"  \r\n" * 150 + b"b = 2\r\n", "whitespace", 152),
        (b"a = 1\n" + b"\n\t\n" * 75 + b"b = 2\n", "whitespace", 152),
        ("a = 1\nb = f'{\uff41}'\n".encode(), "identifier", 2),
        (b"a = 1\n# Only a comment\rb = 2\nc = 3\n", "lone-cr", 2),
        (b"#!/bin/python\n# coding: utf-7\n", "encoding", 2),
        pytest.param(b"#" * 30_000 + b"\n# coding: utf-7\n", "encoding", 2, id="a long first line"),
        ("a = 1\n\uff41 = 2\n".encode(), "identifier", 2),
        (f"import base64\nP = '{PAYLOAD}'\nbase64.b64decode(P)".encode(), "encoded-literal", 3),
        (f"base64.b64decode(s='{PAYLOAD}')".encode(), "encoded-literal", 1),
        (f"class A:\n P = '{PAYLOAD}'\nbase64.b64decode(A.P)".encode(), "encoded-literal", 3),
        (f"bytes.fromhex('{PAYLOAD.encode().hex()}')".encode(), "encoded-literal", 1),
    ],
)
def test_hiding(source, disguise, line):
    assert [(each.disguise, each.line) for each in read_file(source).hidings] == [(disguise, line)]


@pytest.mark.parametrize(
    "source",
    [
        "a = 1" + " " * 200 + "# A comment far away\n",
        "a = '''|" + " " * 200 + "|\r|'''\n",
        "a = 1\r\nb = 2\r\n",
        "# -*- coding: latin-1 -*-\n",
        "größe = '\uff41'  # \uff41\n",
        "a = f'\uff41 {{\uff41}} {b[\"\uff41\"]}'\n",
        f"ICON = '{PAYLOAD}'",
        f"bytes.fromhex('{'ab' * 64}')",
    ],
)
def test_what_hides_nothing(source):
    assert read_file(source.encode()).hidings == ()


@pytest.mark.parametrize(
    "source",
    [
        b"a = 1\n# Comment\reval(c)\n",
        b"# coding: utf-7\n# +AAo-eval(c)\n",
        pytest.param(b"#" * 30_000 + b" coding: utf-7\n# +AAo-eval(c)\n", id="a long first line"),
    ],
)
def test_hidden_code_is_read_as_python_reads_it(source):
    assert [(use.name, use.line) for use in read_file(source).uses] == [("eval", 2)]


def test_hunks_share_their_imports_and_may_start_anywhere():
    pieces = [
        Piece(3, "from subprocess import run as go\n"),
        Piece(40, '    Never call eval(text).\n    """\n    go(\n        c,\n', "start"),
        Piece(90, "    ])\n    exec(a)\n\nexec(b)\n"),
    ]
    found = [(use.name, use.function, use.line, use.on_import) for use in read_pieces(pieces).uses]
    assert found == [
        ("subprocess.run", "start", 42, False),
        ("exec", "", 91, False),
        ("exec", "", 93, True),
    ]


@pytest.mark.parametrize(
    "filler",
    [
        "x = " + "(" * 5000 + ")" * 5000,
        "x = " + "-" * 100_000 + "1",
        "x = os" + ".a" * 100_000,
        "x = os" + "()" * 100_000,
        "x = " + "'a' + " * 50_000 + "os",
        "x = '\0'",
        "".join(f"{' ' * depth}class A:\n" for depth in range(1200)) + " " * 1200 + "os.sep",
        "x = 1\n" * 400_000,
    ],
    ids=range(8),
)
def test_what_cannot_be_parsed_is_still_scanned(filler):
    module = read_file(f"{filler}\neval(c)\n".encode())
    assert module.unparsed
    assert [use.name for use in module.uses] == ["eval"]


def test_names_that_stand_for_each_other_come_to_an_end():
    source = "import os\n" + "".join(f"a{n} = a{(n + 1) % 50} or os\n" for n in range(50))
    assert uses(f"{source}a0.system(c)") == [("process", "os.system")]


def test_the_worker_gives_the_same_and_outlives_its_process(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit('imported from the working folder')")
    monkeypatch.chdir(tmp_path)
    worker, source = Worker(), b"eval(c)\n"
    assert worker.read(source).result() == read_file(source)
    worker._process.kill()
    scanned = worker.read(source).result()
    assert (scanned.uses, bool(scanned.unparsed)) == (read_file(source).uses, True)
    with worker._process as process:
        process.kill()


@pytest.mark.parametrize(
    ("line", "is_call"),
    [
        ("Never use eval(text) here.", False),
        ("See ``eval(text)``.", False),
        ("return a if b else eval(text)", True),
        ("g(f'{a['two more words']}', eval(text))", True),
        ("case A(): eval(text)", True),
        ("f('two words', eval(text))  # Two words", True),
    ],
)
def test_a_hunk_may_be_wholly_inside_a_docstring(line, is_call):
    assert bool(read_pieces([Piece(40, f"    {line}\n", "f")]).uses) == is_call


@pytest.mark.parametrize(
    ("text", "names"),
    [('    """\n    eval(c)\n', ["eval"]), ('    """\n    Like eval(c).\n    """\n', [])],
)
def test_a_hunk_may_start_at_either_end_of_a_docstring(text, names):
    assert [use.name for use in read_pieces([Piece(9, text)]).uses] == names

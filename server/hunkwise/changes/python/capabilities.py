"""The calls that have each capability, by their full names."""

from __future__ import annotations

from functools import lru_cache

from hunkwise.changes.python.model import Capability
from hunkwise.lazy import regex

_VERBS = "get|post|put|patch|delete|head|options|request|stream"
_CALLS = {
    Capability.NETWORK: {
        "_?socket": r"socket|create_connection|create_server|getaddrinfo|gethostbyname(_ex)?"
        r"|socket\(\)\.(connect(_ex)?|sendto)",
        "urllib2?": r"(request\.)?(urlopen|urlretrieve|build_opener\(\)\.open)",
        "urllib3": r"request|\w*Manager|\w*ConnectionPool|\w*Manager\(\)\.(request|urlopen)",
        "http": r"client\.HTTPS?Connection|server\.\w*HTTPServer",
        "httplib|http_client": "HTTPS?Connection",
        "requests|httpx|niquests": rf"(api\.)?({_VERBS})|(sessions\.)?[Ss]ession|(Async)?Client"
        rf"|\w+\(\)\.({_VERBS}|send)",
        "aiohttp": rf"request|ClientSession(\(\)\.({_VERBS}|ws_connect))?",
        "asyncio": "open_connection|start_server",
        "ftplib|smtplib|telnetlib|poplib|imaplib": r"(FTP|SMTP|Telnet|POP3|IMAP4)(_SSL|_TLS)?",
        "xmlrpc": r"client\.ServerProxy",
        "socketserver": r"\w*(TCP|UDP)Server",
        "ssl": "get_server_certificate",
        "websockets?": r"([\w.]+\.)?connect|create_connection|WebSocketApp",
        "paramiko": "SSHClient|Transport",
        "pycurl": "Curl",
        "grpc": r"(aio\.)?(in)?secure_channel",
        "dns": r"resolver\.(resolve|query)",
    },
    Capability.PROCESS: {
        "os|posix|nt": r"system|popen[234]?|exec[lv]p?e?|spawn[lv]p?e?|posix_spawnp?|fork(pty)?"
        "|startfile",
        "subprocess|commands": "run|call|check_call|check_output|Popen|get(status)?output",
        "asyncio": r"(subprocess\.)?create_subprocess_(exec|shell)",
        "anyio|trio": "run_process|open_process",
        "pty|pexpect": "spawn|fork|run",
        "psutil": "Popen",
        "multiprocessing": "Process",
        "webbrowser": r"open\w*",
    },
    Capability.DYNAMIC_CODE: {
        "exec|eval|execfile": "",
        "_?pickle|cPickle|dill|cloudpickle|marshal": "loads?|Unpickler",
        "joblib|torch": "load",
        "pandas": "read_pickle",
        "jsonpickle": "decode",
        "shelve": "open",
        "yaml": "unsafe_load(_all)?",
        "runpy": "run_(path|module)",
        "code": "interact|Interactive(Console|Interpreter)",
        "types": "CodeType",
        "imp": "load_(source|compiled|module)",
        "importlib": r"util\.spec_from_file_location|machinery\.Source(less)?FileLoader",
        "zipimport": "zipimporter",
    },
    Capability.NATIVE_CALL: {
        "ctypes": r"(C|Py|Win|Ole)DLL|((c|py|win|ole)dll|pythonapi)(\.[\w.]+|\[\].*)",
        "cffi": r"FFI\(\)\.(dlopen|verify)",
        "imp": "load_dynamic",
        "importlib": r"machinery\.ExtensionFileLoader",
        "numpy|torch": r"(ctypeslib|ops)\.load_library",
    },
}
_DECODERS = {
    "base64": r"\w*b(16|32|64|85)(hex)?decode|[az]85decode|decodebytes",
    "binascii": r"unhexlify|a2b_\w+",
    "bytes|bytearray": "fromhex",
    "zlib|gzip|bz2|lzma": "decompress",
    "codecs": "decode",
}
_COMMON = frozenset(
    [
        "bytes",
        "bytearray",
        "types",
        "code",
        "commands",
        "http",
        "asyncio",
        "anyio",
        "trio",
        "numpy",
        "pandas",
        "yaml",
        "ssl",
        "dns",
    ]
)
"""Searching for these would find much else. `_RARE` has the words that their calls need."""
_RARE = (
    "fromhex|CodeType|interact|Interactive(Console|Interpreter)|get(status)?output|HTTPS?Connection"
    r"|\w*HTTPServer|open_(connection|process)|start_server|create_subprocess_\w+|run_process"
    "|ctypeslib|read_pickle|unsafe_load(_all)?|get_server_certificate|resolver"
    "|__import__|__builtins__|builtins|modules|globals"
)

_PATTERNS = {
    capability: regex("|".join(rf"(?:{m})\.(?:{c})" if c else m for m, c in calls.items()))
    for capability, calls in _CALLS.items()
}
DECODER = regex("|".join(rf"(?:{module})\.(?:{calls})" for module, calls in _DECODERS.items()))
_MODULES = [m for calls in (*_CALLS.values(), _DECODERS) for key in calls for m in key.split("|")]
_OF_NOTE = regex("|".join([*(module for module in _MODULES if module not in _COMMON), _RARE]))
"""A word that a call of note, or the import or alias that leads to it, must have."""
COMPUTED = regex(r"(?:(?:os|subprocess|socket|pickle|marshal|ctypes)\.)?\*")
"""A built-in, or a function of one of these modules, whose name the source does not give."""
ENVIRONMENT = frozenset({"os.environ", "os.environb"})
WHOLE_ENVIRONMENT = regex(r"os\.environb?\.(?:copy|items|values)")
READERS = frozenset(
    [
        "open",
        "read_text",
        "read_bytes",
        "copy",
        "copy2",
        "copyfile",
        "copytree",
        "glob",
        "iglob",
        "rglob",
        "iterdir",
        "listdir",
        "scandir",
        "walk",
        "make_archive",
    ]
)
KEY_WORDS = frozenset(
    [
        "ssh",
        "aws",
        "gnupg",
        "kube",
        "pypirc",
        "netrc",
        "npmrc",
        "pgpass",
        "credentials",
        "docker",
        "gcloud",
        "gh",
        "id_rsa",
        "id_dsa",
        "id_ecdsa",
        "id_ed25519",
        "wallet",
        "Login",
        "shadow",
        "proc",
        "secrets",
    ]
)
"""A file that names a `KEY_FILE` has one of these."""
KEY_FILE = regex(
    r"(?<![\w.])(?:\.(?:ssh|aws|gnupg|kube|pypirc|netrc|npmrc|pgpass|git-credentials)"
    r"|\.docker/config\.json|\.config/(?:gcloud|gh)|id_(?:rsa|dsa|ecdsa|ed25519)|wallet\.dat"
    r"|Login Data|/etc/shadow|/proc/self/environ|/run/secrets)(?![\w-])"
)


@lru_cache(maxsize=4096)
def capability_of(name: str) -> Capability | None:
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(name)), None)


@lru_cache(maxsize=1 << 16)
def is_of_note(word: str) -> bool:
    return bool(_OF_NOTE.fullmatch(word))


def words_of_note(words: set[str]) -> set[str]:
    """Pick, of a file's words, those that a call of note must start from."""
    readers = words & READERS if words & KEY_WORDS else ()
    return {*filter(is_of_note, words), *readers}

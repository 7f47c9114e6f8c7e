"""A small LSP client that drives the installed server over stdio, in plain JSON.

Any message from the server that breaks the protocol's types fails the test.
"""

import contextlib
import itertools
import json
import queue
import subprocess
import threading
from pathlib import Path

from support.conformance import Violation, check_message
from support.needs import HUNKWISE

TIMEOUT = 60
CAPABILITIES = {
    "textDocument": {
        "codeAction": {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "refactor"]}},
            "isPreferredSupport": True,
        },
        "documentSymbol": {
            "hierarchicalDocumentSymbolSupport": True,
            "symbolKind": {"valueSet": list(range(1, 27))},
        },
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "publishDiagnostics": {"relatedInformation": True},
    },
    "window": {"showDocument": {"support": True}},
    "workspace": {"applyEdit": True, "textDocumentContent": {}},
}
"""What most editors declare."""


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


def position(line, character=0):
    return {"line": line, "character": character}


def between(start, end):
    return {"start": position(*start), "end": position(*end)}


class Client:
    def __init__(self, command=(HUNKWISE, "serve", "--stdio"), **options):
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        self.received = []
        """Every request and notification from the server so far."""
        self.answers = {}
        """Our results for the server's requests, by method. A `Refused` is sent as an error."""
        self._asked = {}
        self._violations = []
        self._inbox = queue.Queue()
        self._identifiers = itertools.count(1)
        self._versions = {}
        self._replies = {}
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        while header := self.process.stdout.readline():
            assert header.startswith(b"Content-Length: "), f"not protocol: {header!r}"
            while self.process.stdout.readline().strip():
                pass
            message = json.loads(self.process.stdout.read(int(header.split()[1])))
            try:
                check_message(message, self._asked.pop(message.get("id"), None))
            except Violation as violation:
                self._violations.append(violation)
            self._inbox.put(message)

    def start(self, root=None, capabilities=CAPABILITIES, **params):
        params |= {"rootUri": root and root.as_uri(), "capabilities": capabilities}
        self.offers = self.request("initialize", params)["capabilities"]
        self.notify("initialized", {})
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        self._fail_on_violation()

    def _fail_on_violation(self):
        if self._violations:
            raise self._violations.pop(0)

    def send_bytes(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def send(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def notify(self, method, params=None):
        self.send(method=method, params=params)

    def begin(self, method, params=None):
        identifier = next(self._identifiers)
        self._asked[identifier] = method
        self.send(id=identifier, method=method, params=params)
        return identifier

    def finish(self, identifier):
        while identifier not in self._replies:
            self._pump()
        reply = self._replies.pop(identifier)
        if "error" in reply:
            raise Refused(reply["error"])
        return reply["result"]

    def request(self, method, params=None):
        return self.finish(self.begin(method, params))

    def _pump(self):
        message = self._inbox.get(timeout=TIMEOUT)
        self._fail_on_violation()
        if "method" not in message:
            self._replies[message["id"]] = message
            return
        self.received.append(message)
        if "id" in message:
            answer = self.answers.get(message["method"])
            if isinstance(answer, Refused):
                self.send(id=message["id"], error={"code": answer.code, "message": str(answer)})
            else:
                self.send(id=message["id"], result=answer)

    def wait_for(self, method, test=lambda params: True):
        """The params of the first such message. It is forgotten, with its like before it."""
        for index in itertools.count():
            while index >= len(self.received):
                self._pump()
            message = self.received[index]
            if message["method"] == method and test(message.get("params")):
                self.received[: index + 1] = [
                    m for m in self.received[:index] if m["method"] != method
                ]
                return message.get("params")
        return None

    def open(self, where, text=None, language="diff"):
        uri = where.as_uri() if isinstance(where, Path) else where
        text = where.read_bytes().decode() if text is None else text
        self._versions[uri] = 1
        item = {"uri": uri, "languageId": language, "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})
        return uri

    def close(self, uri):
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def edit(self, uri, start, end, text):
        self._versions[uri] += 1
        document = {"uri": uri, "version": self._versions[uri]}
        changes = [{"range": between(start, end), "text": text}]
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def diagnostics(self, uri, test=lambda items: True):
        """The next ones that are pushed for the newest version and pass the test."""
        return self.wait_for(
            "textDocument/publishDiagnostics",
            lambda p: (
                p["uri"] == uri
                and p.get("version") == self._versions[uri]
                and test(p["diagnostics"])
            ),
        )["diagnostics"]

    def ask(self, feature, uri, **params):
        return self.request(f"textDocument/{feature}", {"textDocument": {"uri": uri}, **params})

    def at(self, feature, uri, line, character=0, **params):
        return self.ask(feature, uri, position=position(line, character), **params)

    def hover(self, uri, line):
        found = self.at("hover", uri, line)
        return found and found["contents"]["value"]

    def actions(self, uri, line, only=None):
        context = {"diagnostics": [], **({"only": only} if only else {})}
        found = self.ask("codeAction", uri, range=between((line, 0), (line, 0)), context=context)
        return {action["title"]: action for action in found}

    def command(self, name, **arguments):
        params = {"command": f"hunkwise.{name}", "arguments": [arguments]}
        return self.request("workspace/executeCommand", params)

    def content(self, uri):
        return self.request("workspace/textDocumentContent", {"uri": uri})["text"]

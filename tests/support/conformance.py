"""Holds the server's messages to the protocol's types, more strictly than lsprotocol reads them."""

import enum
import typing
from collections.abc import Mapping, Sequence
from functools import cache
from types import UnionType

import attrs
from lsprotocol import types


class Violation(AssertionError):
    def __init__(self, what, path=()):
        super().__init__(what)
        self.what, self.path = what, path

    def __str__(self):
        return f"{'.'.join(map(str, self.path))}: {self.what}"


def _point(position):
    return position["line"], position["character"]


def _holds(outer, inner):
    starts_inside = _point(outer["start"]) <= _point(inner["start"])
    return starts_inside and _point(inner["end"]) <= _point(outer["end"])


RULES = {
    types.Range: lambda it: _point(it["start"]) <= _point(it["end"]),
    types.FoldingRange: lambda it: it["startLine"] <= it["endLine"],
    types.DocumentSymbol: lambda it: (
        it["name"].strip() and _holds(it["range"], it["selectionRange"])
    ),
    types.SelectionRange: lambda it: _holds(it.get("parent", it)["range"], it["range"]),
    types.SemanticTokens: lambda it: len(it["data"]) % 5 == 0 and min(it["data"], default=0) >= 0,
    types.InlayHint: lambda it: it["label"],
    types.WorkDoneProgressReport: lambda it: it.get("percentage", 0) <= 100,
    types.WorkspaceEdit: lambda it: not ("changes" in it and "documentChanges" in it),
}
"""What the specification says in prose."""

PROGRESS = types.WorkDoneProgressBegin | types.WorkDoneProgressReport | types.WorkDoneProgressEnd


def check_message(message, answers=None):
    """Raise `Violation` for a faulty message. `answers` is the method that a response is to."""
    method = message.get("method", answers)
    if "error" in message:
        _require(message.keys() == {"jsonrpc", "id", "error"}, "a malformed error", message)
        _within(method, _checker(types.ResponseError), message["error"])
    elif "method" not in message:
        _require(answers and "result" in message, "a response to nothing", message)
        _within(method, _checker(types.METHOD_TO_TYPES[method][1]), message)
    elif not method.startswith("hunkwise/"):
        _require(types.message_direction(method) != "clientToServer", "a client's method", method)
        _within(method, _checker(types.METHOD_TO_TYPES[method][0]), message)
        if method == types.PROGRESS:
            _within(method, _checker(PROGRESS), message["params"]["value"])
    _require(message.get("jsonrpc") == "2.0", "not JSON-RPC 2.0", message)


def _require(condition, what, value):
    if not condition:
        raise Violation(f"{what}: {value!r:.200}")


def _within(key, check, value):
    try:
        check(value)
    except Violation as violation:
        violation.path = (key, *violation.path)
        raise


@cache
def _checker(kind):
    """Make the function that checks JSON against one type."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if kind in (typing.Any, types.LSPObject):
        return lambda value: None
    if origin in (typing.Union, UnionType):
        return _any_of(list(map(_checker, parts)))
    if origin in (Sequence, Mapping):
        return _collection(list if origin is Sequence else dict, _checker(parts[-1]))
    if origin is typing.Literal:
        return _one_of(parts)
    if origin is tuple:
        return _collection(list, _checker(parts[0]))
    if issubclass(kind, enum.Enum):
        return _one_of([member.value for member in kind])
    if attrs.has(kind):
        return _structure(kind)
    what = f"not {kind.__name__}"
    return lambda value: _require(type(value) is kind, what, value)


def _one_of(values):
    allowed = [(type(value), value) for value in values]
    return lambda value: _require((type(value), value) in allowed, "not a known value", value)


def _any_of(checks):
    def check(value):
        violations = []
        for each in checks:
            try:
                return each(value)
            except Violation as violation:
                violations.append(violation)
        raise max(violations, key=lambda violation: len(violation.path))

    return check


def _collection(container, check_item):
    def check(value):
        _require(type(value) is container, f"not a {container.__name__}", value)
        for key, item in enumerate(value) if container is list else value.items():
            _within(key, check_item, item)

    return check


def _structure(kind):
    def check(value):
        members, required = _members(kind)  # Not before now, since a type may hold itself.
        _require(type(value) is dict, f"not a {kind.__name__}", value)
        _require(value.keys() <= members.keys(), "an unknown member", value.keys() - members.keys())
        _require(required <= value.keys(), "a missing member", required - value.keys())
        for name, item in value.items():
            _within(name, members[name], item)
        _require(kind not in RULES or RULES[kind](value), f"an impossible {kind.__name__}", value)

    return check


@cache
def _members(kind):
    hints, members, required = typing.get_type_hints(kind), {}, set()
    for field in attrs.fields(kind):
        first, *rest = field.name.rstrip("_").split("_")
        name, hint = first + "".join(map(str.title, rest)), hints[field.name]
        # lsprotocol spells both "may be left out" and "may be null" as Optional.
        if field.default is attrs.NOTHING or types.is_special_property(kind, field.name):
            required.add(name)
            members[name] = _member(field, _checker(hint), may_be_null=True)
        else:
            members[name] = _member(field, _checker(hint), typing.Any in typing.get_args(hint))
    return members, required


def _member(field, check_type, may_be_null):
    def check(value):
        _require(may_be_null or value is not None, "null", value)
        check_type(value)
        if field.validator and type(value) in (int, str):
            try:
                field.validator(field, field, value)
            except ValueError:
                raise Violation(f"out of range: {value!r}") from None

    return check

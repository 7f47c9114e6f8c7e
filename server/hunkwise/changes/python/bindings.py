"""The names that a module binds, read from its statements alone."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from hunkwise.changes.python.api import CALLED, Alias, Binding, Class, Function, Interface, Value
from hunkwise.changes.python.definitions import COMPOUND, bodies
from hunkwise.changes.python.statements import is_guard

_OFFERED, _BY_THE_WAY = Value(), Value(is_offered=False)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_INCIDENTAL = {"TypeVar", "ParamSpec", "TypeVarTuple", "getLogger", "get_logger"}
_PROPERTIES = ("property", "setter", "getter", "deleter")
_KEEP_SIGNATURE = {
    *("staticmethod", "classmethod", "abstractmethod", "overload", "override", "final"),
    *("contextmanager", "asynccontextmanager", "cache", "lru_cache", "deprecated"),
}


def interface_of(tree: ast.Module) -> Interface:
    top = _Namespace(tree.body)
    listed = None if top.listed is None else frozenset(top.listed)
    return Interface(top.names, listed, top.is_all_listed, tuple(top.stars))


class _Namespace:
    """The body of a module or of a class."""

    def __init__(self, body: list[ast.stmt], is_class: bool = False) -> None:
        self.names: dict[str, Binding] = {}
        self.stars: list[str] = []
        self.listed: list[str] | None = None
        self.is_all_listed = True
        self._is_class = is_class
        pending = [(iter(body), False)]
        while pending:
            nodes, is_idle = pending[-1]
            for node in nodes:
                for name, binding in self._bound_by(node):
                    if is_idle or name in self.names:
                        self._bind(name, _BY_THE_WAY if is_idle else binding)
                    else:
                        self.names[name] = binding
                if type(node) in COMPOUND:
                    guards = isinstance(node, ast.If) and is_guard(node.test)
                    first, *others = map(iter, bodies(node))
                    pending += [(other, is_idle) for other in reversed(others)]
                    pending.append((first, is_idle or guards))
                    break
            else:
                pending.pop()

    def _bind(self, name: str, binding: Binding) -> None:
        """Of a name that is bound in several ways, only that it is there is known."""
        earlier = self.names.get(name, binding)
        if isinstance(earlier, Function) and isinstance(binding, Function):
            binding = binding if earlier is binding else earlier.joined(binding)
        elif earlier != binding:
            binding = Value(earlier.is_offered and binding.is_offered)
        self.names[name] = binding

    def _bound_by(self, node: ast.stmt) -> Iterable[tuple[str, Binding]]:
        if isinstance(node, _FUNCTIONS):
            is_private = node.name[0] == "_" and node.name not in CALLED
            return [(node.name, _OFFERED if is_private else _function(node, self._is_class))]
        match node:
            case ast.Expr(ast.Constant()):
                return ()
            case ast.Assign(targets, value):
                return self._assigned(targets, value)
            case ast.AnnAssign(target, _, value) | ast.AugAssign(target, _, value):
                return self._assigned([target], value)
            case ast.ImportFrom(module, names, level):
                source = "." * level + (module or "")
                self.stars += [source] * (names[0].name == "*")
                return [
                    (each.asname or each.name, Alias(source, each.name, each.asname == each.name))
                    for each in names
                    if each.name != "*"
                ]
            case ast.ClassDef():
                return [(node.name, _class(node))]
            case ast.Import(names):
                return [
                    (each.asname or top, Alias(each.name if each.asname else top, ""))
                    for each in names
                    for top in each.name.split(".")[:1]
                ]
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__"), method), arguments)):
                self._list(arguments if method in ("append", "extend") else [])
                self.is_all_listed = False
            case ast.For(target):
                return _incidental([target])
            case ast.With(items):
                return _incidental(item.optional_vars for item in items)
            case ast.Delete(targets):
                return _incidental(targets)
            case _ if type(node).__name__ == "TypeAlias":  # Python 3.12 and later.
                return [(vars(node)["name"].id, _OFFERED)]
        return ()

    def _assigned(
        self, targets: list[ast.expr], value: ast.expr | None
    ) -> Iterator[tuple[str, Binding]]:
        # An annotation alone binds nothing in a module, but is a field in many kinds of class.
        is_offered = self._is_class or not (
            value is None or (isinstance(value, ast.Call) and _last(value) in _INCIDENTAL)
        )
        for name in _names(targets):
            if name == "__all__":
                self._list([value] if value else [])
            yield name, _OFFERED if is_offered else _BY_THE_WAY

    def _list(self, values: list[ast.expr]) -> None:
        self.listed, pending = self.listed or [], list(values)
        while pending:
            match pending.pop():
                case ast.Constant(str(name)):
                    self.listed.append(name)
                case ast.List(items) | ast.Tuple(items):
                    pending += items
                case ast.BinOp(left, ast.Add(), right):
                    pending += (left, right)
                case _:
                    self.is_all_listed = False


def _names(targets: Iterable[ast.expr | None]) -> Iterator[str]:
    for target in targets:
        if isinstance(target, ast.Name):
            yield target.id
        elif isinstance(target, ast.Tuple | ast.List):
            yield from _names(target.elts)
        elif isinstance(target, ast.Starred):
            yield from _names([target.value])


def _incidental(targets: Iterable[ast.expr | None]) -> list[tuple[str, Binding]]:
    return [(name, _BY_THE_WAY) for name in _names(targets)]


def _function(node: ast.FunctionDef | ast.AsyncFunctionDef, is_method: bool) -> Function | Value:
    decorators = [_last(each) for each in node.decorator_list]
    if decorators and any(name.endswith(_PROPERTIES) for name in decorators):
        return _OFFERED
    spec = node.args
    skipped = int(is_method and "staticmethod" not in decorators)
    positional = [each.arg for each in spec.posonlyargs + spec.args]
    by_name = positional[max(skipped, len(spec.posonlyargs)) :]
    return Function(
        tuple(positional[skipped:]),
        tuple(by_name + [each.arg for each in spec.kwonlyargs]),
        spec.vararg.arg if spec.vararg else "",
        spec.kwarg.arg if spec.kwarg else "",
        not _KEEP_SIGNATURE.issuperset(decorators),
    )


def _class(node: ast.ClassDef) -> Class:
    makers = [*node.decorator_list, *(keyword.value for keyword in node.keywords)]
    return Class(
        _Namespace(node.body, is_class=True).names,
        tuple(map(_dotted, node.bases)),
        frozenset(map(_last, makers)),
        (node.lineno - 1, node.end_lineno or node.lineno),
    )


def _dotted(node: ast.expr) -> str:
    """Spell a name, without its type arguments. Anything else is empty."""
    node, parts = node.value if isinstance(node, ast.Subscript) else node, []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def _last(node: ast.expr) -> str:
    """Give the last part of the name that an expression is, or calls."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")

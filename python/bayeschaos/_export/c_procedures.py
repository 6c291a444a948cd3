"""The evaluator in C99.

A procedure is written once for each set of argument types that it is called with. Given dual
numbers, which carry slopes beside their value, the same source computes gradients.
"""

import ast
from dataclasses import is_dataclass
from typing import Any, get_args

from bayeschaos._export import records
from bayeschaos._export.describe import kinds_of
from bayeschaos._export.translate import OPERATORS, Body, procedures

# An expression's text and its type in C.
Typed = tuple[str, str]
DUAL, DUAL_WORK = "bc_dual", "const bc_DualWork *"
_SLOPES = {
    "exp": "exp(a.value)",
    "log": "1 / a.value",
    "log1p": "1 / (1 + a.value)",
    "sinh": "cosh(a.value)",
    "cosh": "sinh(a.value)",
    "tanh": "1 - tanh(a.value) * tanh(a.value)",
    "floor": "0",
}
_EACH = "for (k = 0; k < BC_SLOPES; ++k)"
_ARITHMETIC = {
    "+": ("add", "a.slopes[k] + b.slopes[k]"),
    "-": ("subtract", "a.slopes[k] - b.slopes[k]"),
    "*": ("multiply", "a.slopes[k] * b.value + a.value * b.slopes[k]"),
    "/": ("divide", "(a.slopes[k] - a.value / b.value * b.slopes[k]) / b.value"),
}


def type_of(kind: Any) -> str:
    """For an annotation in `records`."""
    if kind in (int, float, records.Buffer):
        return {int: "int", float: "double", records.Buffer: "double *"}[kind]
    if is_dataclass(kind):
        return f"const bc_{kind.__name__} *"  # type: ignore[union-attr]
    return f"bc_{get_args(kind)[0].__name__}_list"


def declaration(kind: str, name: str) -> str:
    return kind + name if kind.endswith("*") else f"{kind} {name}"


def _element(kind: str) -> str:
    if kind.endswith("*"):
        return kind.removesuffix(" *")
    name = kind.removeprefix("bc_").removesuffix("_list")
    return {"int": "int", "float": "double"}.get(name, f"const bc_{name} *")


class Procedures:
    """The functions that are in use, each after those that it calls."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self._written: dict[tuple[str, ...], Typed] = {}

    def instance(self, name: str, kinds: list[str]) -> Typed:
        """Its name for these types of argument, and the type of its result."""
        if (key := (name, *kinds)) not in self._written:
            twins = sum(other[0] == name for other in self._written)
            own = f"bc_{name}_{twins + 1}" if twins else f"bc_{name}"
            body = _Procedure(self, procedures()[name], kinds)
            self.texts[own] = body.whole(own)
            self._written[key] = own, body.returns
        return self._written[key]

    def helper(self, name: str, signature: str, body: str) -> str:
        kind, arguments = signature.split("(")
        self.texts[f"bc_{name}"] = f"static inline {kind}bc_{name}({arguments} {{ {body} }}"
        return f"bc_{name}"

    def lift(self, text: str) -> str:
        body = "bc_dual a = {0, {0}}; a.value = value; return a;"
        return f"{self.helper('lift', 'bc_dual (double value)', body)}({text})"

    def chain(self) -> str:
        body = f"int k; {_EACH} a.slopes[k] *= slope; a.value = value; return a;"
        return self.helper("chain", "bc_dual (bc_dual a, double value, double slope)", body)


class _Procedure(Body):
    def __init__(self, others: Procedures, source: ast.FunctionDef, kinds: list[str]) -> None:
        self._others, self._source = others, source
        self._arguments = dict(zip((each.arg for each in source.args.args), kinds, strict=True))
        self._locals: dict[str, str] = {}
        self._real = DUAL if {DUAL, f"{DUAL} *", DUAL_WORK} & {*kinds} else "double"
        result = ast.unparse(source.returns or ast.Constant(None))
        self.returns = {"None": "void", "int": "int", "float": self._real}[result]

    def whole(self, name: str) -> str:
        body = self.block(self._source.body)
        arguments = ", ".join(declaration(kind, each) for each, kind in self._arguments.items())
        declared = [f"  {declaration(kind, each)};" for each, kind in self._locals.items()]
        return "\n".join([f"static {self.returns} {name}({arguments}) {{", *declared, *body, "}"])

    def text(self, node: ast.expr) -> str:
        text = self._typed(node)[0]
        return text[1:-1] if isinstance(node, ast.Compare | ast.BoolOp) else text

    def assignment(self, target: ast.expr, value: ast.expr) -> str:
        found = self._typed(value)
        if isinstance(target, ast.Name):
            self._locals.setdefault(target.id, self._real if found[1] == "double" else found[1])
        name, kind = self._typed(target)
        return f"{name} = {self._as(kind, found)}"

    def result(self, value: ast.expr) -> str:
        return self._as(self.returns, self._typed(value))

    def _as(self, kind: str, found: Typed) -> str:
        return self._others.lift(found[0]) if kind == DUAL != found[1] else found[0]

    def _typed(self, node: ast.expr) -> Typed:
        typed = self._typed
        match node:
            case ast.Constant(value):
                return repr(value), "int" if isinstance(value, int) else "double"
            case ast.Name(name):
                return name, (self._arguments | self._locals)[name]
            case ast.Attribute(record, name):
                text, kind = typed(record)
                owner = kind.removeprefix("const bc_").removeprefix("Dual").removesuffix(" *")
                own = type_of(kinds_of(getattr(records, owner))[name])
                return f"{text}->{name}", own.replace("double", DUAL) if kind == DUAL_WORK else own
            case ast.Subscript(items, place):
                text, kind = typed(items)
                start = text if kind.endswith("*") else f"{text}.at"
                return f"{start}[{typed(place)[0]}]", _element(kind)
            case ast.UnaryOp(ast.USub(), operand) if typed(operand)[1] == DUAL:
                return self._arithmetic(("-1.0", "double"), "*", typed(operand))
            case ast.UnaryOp(operator, operand):
                return f"({OPERATORS[type(operator)]}{typed(operand)[0]})", typed(operand)[1]
            case ast.BinOp(left, sign, right):
                return self._arithmetic(typed(left), OPERATORS[type(sign)], typed(right))
            case ast.Compare(left, [test], [right]):
                a, b = (f"{t}.value" if k == DUAL else t for t, k in (typed(left), typed(right)))
                return f"({a} {OPERATORS[type(test)]} {b})", "int"
            case ast.BoolOp(joint, parts):
                texts = (typed(part)[0] for part in parts)
                return "(" + f" {OPERATORS[type(joint)]} ".join(texts) + ")", "int"
            case ast.IfExp(condition, first, second):
                kind = _wider(typed(first), typed(second))
                a, b = self._as(kind, typed(first)), self._as(kind, typed(second))
                return f"({typed(condition)[0]} ? {a} : {b})", kind
            case ast.Call(ast.Name(name), arguments):
                return self._call(name, list(map(typed, arguments)))
        raise NotImplementedError(ast.dump(node))

    def _arithmetic(self, a: Typed, sign: str, b: Typed) -> Typed:
        kind, others = _wider(a, b), self._others
        if kind != DUAL:
            return f"({a[0]} {sign.replace('//', '/')} {b[0]})", kind
        if sign == "*" and a[1] != b[1]:
            body = f"return {others.chain()}(a, a.value * by, by);"
            scale = others.helper("scale", "bc_dual (bc_dual a, double by)", body)
            return f"{scale}({a[0]}, {b[0]})" if a[1] == DUAL else f"{scale}({b[0]}, {a[0]})", DUAL
        name, slope = _ARITHMETIC[sign]
        body = f"int k; {_EACH} a.slopes[k] = {slope}; a.value {sign}= b.value; return a;"
        own = others.helper(name, "bc_dual (bc_dual a, bc_dual b)", body)
        return f"{own}({self._as(DUAL, a)}, {self._as(DUAL, b)})", DUAL

    def _call(self, name: str, arguments: list[Typed]) -> Typed:
        others, (first, kind) = self._others, arguments[0]
        if name in procedures():
            own, returns = others.instance(name, [kind for _, kind in arguments])
            return f"{own}({', '.join(text for text, _ in arguments)})", returns
        if name in ("len", "int"):
            return f"{first}.size" if name == "len" else f"(int){first}", "int"
        if name in ("min", "max"):
            kind = _wider(*arguments)
            part, test = ".value" * (kind == DUAL), "<" if name == "min" else ">"
            body = f"return b{part} {test} a{part} ? b : a;"
            own = others.helper(
                f"{name}_{kind.removeprefix('bc_')}", f"{kind} ({kind} a, {kind} b)", body
            )
            return f"{own}({', '.join(self._as(kind, each) for each in arguments)})", kind
        plain = "fabs" if name == "abs" else name
        if kind != DUAL:
            return f"{plain}({first})", "double"
        slope = "a.value < 0 ? -1 : 1" if name == "abs" else _SLOPES[name]
        body = f"return {others.chain()}(a, {plain}(a.value), {slope});"
        return f"{others.helper(name, 'bc_dual (bc_dual a)', body)}({first})", DUAL


def _wider(*found: Typed) -> str:
    return max((kind for _, kind in found), key=["int", "double", DUAL].index)

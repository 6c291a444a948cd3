"""A predictor as JavaScript: `predict(x)` gives `y` and `spread`, or null outside the laws."""

import ast
import base64
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np

from bayeschaos._export.describe import buffer_sizes
from bayeschaos._export.records import Predictor
from bayeschaos._export.translate import OPERATORS, Body, procedures

_DECODE = """const decode = (Kind, text) =>
  new Kind(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);"""
_PREDICT = """function predict(x) {
  work.x.set(x);
  if (!admits(model, work)) return null;
  spreads(model, work);
  return work;
}"""


class _Script(Body):
    def __init__(self) -> None:
        self.names: dict[str, None] = {}

    def assignment(self, target: ast.expr, value: ast.expr) -> str:
        if isinstance(target, ast.Name):
            self.names[target.id] = None
        return f"{self.text(target)} = {self.text(value)}"

    def result(self, value: ast.expr) -> str:
        return self.text(value)

    def text(self, node: ast.expr) -> str:
        text = self.text
        match node:
            case ast.Name() | ast.Constant():
                return ast.unparse(node)
            case ast.Attribute(record, name):
                return f"{text(record)}.{name}"
            case ast.Subscript(items, place):
                return f"{text(items)}[{text(place)}]"
            case ast.UnaryOp(operator, operand):
                return f"({OPERATORS[type(operator)]}{text(operand)})"
            case ast.BinOp(left, ast.FloorDiv(), right):
                return f"Math.floor({text(left)} / {text(right)})"
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                return f"({text(left)} {OPERATORS[type(sign)]} {text(right)})"
            case ast.BoolOp(joint, parts):
                return "(" + f" {OPERATORS[type(joint)]} ".join(map(text, parts)) + ")"
            case ast.IfExp(test, first, second):
                return f"({text(test)} ? {text(first)} : {text(second)})"
            case ast.Call(ast.Name("len"), [items]):
                return f"{text(items)}.length"
            case ast.Call(ast.Name(name), arguments):
                own = name if name in procedures() else f"Math.{'trunc' if name == 'int' else name}"
                return f"{own}({', '.join(map(text, arguments))})"
        raise NotImplementedError(ast.dump(node))


@cache
def _evaluator() -> str:
    lines = []
    for name, procedure in procedures().items():
        script = _Script()
        body = script.block(procedure.body)
        lines.append(f"function {name}({', '.join(each.arg for each in procedure.args.args)}) {{")
        lines += [f"  let {', '.join(script.names)};"] * bool(script.names) + [*body, "}"]
    return "\n".join(lines)


def script_of(predictor: Predictor) -> str:
    """It holds only numbers, and none of the user's text."""
    arrays: dict[str, int] = {}

    def literal(value: Any) -> str:
        if is_dataclass(value):
            own = (f"{each.name}:{literal(getattr(value, each.name))}" for each in fields(value))
            return f"{{{','.join(own)}}}"
        if isinstance(value, list | tuple):
            return f"[{','.join(map(literal, value))}]"
        if not isinstance(value, np.ndarray):
            return repr(value).replace("inf", "Infinity").replace("nan", "NaN")
        kind, form = ("Float64", "<f8") if value.dtype.kind == "f" else ("Int32", "<i4")
        text = f'decode({kind}Array, "{base64.b64encode(value.astype(form).tobytes()).decode()}")'
        return f"tables[{arrays.setdefault(text, len(arrays))}]"

    model = literal(predictor)
    work = (f"{name}: new Float64Array({size})" for name, size in buffer_sizes(predictor).items())
    return "\n".join(
        [
            _DECODE,
            _evaluator(),
            "const tables = [" + ",\n".join(arrays) + "];",
            f"const model = {model};",
            f"const work = {{inputs: {len(predictor.inputs)}, {', '.join(work)}}};",
            _PREDICT,
        ]
    )

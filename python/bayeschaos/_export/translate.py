"""What the translations of the evaluator share: its source, and the statements of C's family."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

OPERATORS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.And: "&&", ast.Or: "||", ast.Not: "!", ast.USub: "-"},
}


@cache
def procedures() -> dict[str, ast.FunctionDef]:
    folder = files("bayeschaos._export")
    source = "".join((folder / name).read_text("utf-8") for name in ("values.py", "spreads.py"))
    return {node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}


class Body(ABC):
    """Writes the statements of one procedure."""

    @abstractmethod
    def text(self, node: ast.expr) -> str: ...

    @abstractmethod
    def assignment(self, target: ast.expr, value: ast.expr) -> str: ...

    @abstractmethod
    def result(self, value: ast.expr) -> str: ...

    def block(self, nodes: list[ast.stmt]) -> list[str]:
        return [f"  {line}" for node in nodes for line in self._statement(node)]

    def _statement(self, node: ast.stmt) -> Iterator[str]:
        match node:
            case ast.Expr(ast.Constant(str(about))):
                yield f"/* {about} */"
            case ast.Expr(value):
                yield f"{self.text(value)};"
            case ast.Assign([target], value):
                yield f"{self.assignment(target, value)};"
            case ast.AugAssign(target, operator, value):
                yield f"{self.assignment(target, ast.BinOp(target, operator, value))};"
            case ast.Return(value):
                yield f"return {self.result(value)};" if value else "return;"
            case ast.While(test, body):
                yield from (f"while ({self.text(test)}) {{", *self.block(body), "}")
            case ast.If(test, body, other):
                yield from (f"if ({self.text(test)}) {{", *self.block(body))
                yield from ("} else {", *self.block(other), "}") if other else "}"
            case ast.For(ast.Name() as counter, ast.Call(ast.Name("range"), [*start, end]), body):
                first = self.assignment(counter, start[0] if start else ast.Constant(0))
                name = self.text(counter)
                yield f"for ({first}; {name} < {self.text(end)}; ++{name}) {{"
                yield from (*self.block(body), "}")
            case ast.For(ast.Name(name) as item, items, body):
                counter, size = ast.Name(f"{name}_number"), ast.Call(ast.Name("len"), [items], [])
                taken = ast.Assign([item], ast.Subscript(items, counter))
                numbers = ast.Call(ast.Name("range"), [size], [])
                yield from self._statement(ast.For(counter, numbers, [taken, *body], []))
            case _:
                raise NotImplementedError(ast.dump(node))

"""Imports point one way: the core objects, then files, pictures and reports, then studies."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[2] / "python"
LAYERS = {"_io": 1, "plot": 1, "_export": 1, "_report": 2, "running": 3, "cli": 5, "__main__": 5}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "bayeschaos").rglob("*.py")
}


def layer(module):
    return 4 if module == "bayeschaos" else LAYERS.get(module.split(".")[1], 0)


def imports(module):
    """Those inside functions and for type checking too."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            whole = {f"{node.module}.{alias.name}" for alias in node.names} - {"bayeschaos._core"}
            found |= {name if name in MODULES else node.module for name in whole}
    return found & MODULES.keys() - {module}


def test_no_module_imports_from_a_layer_above():
    upwards = [(a, b) for a in MODULES for b in imports(a) if layer(b) > layer(a)]
    assert not upwards


def test_there_is_no_circle_of_imports():
    order = TopologicalSorter({module: imports(module) for module in MODULES}).static_order()
    assert len(list(order)) == len(MODULES) > 50

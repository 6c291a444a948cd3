"""Stands in for a solver: reads a case, and prints a cantilever's deflection in millimetres."""

import sys
from pathlib import Path

lines = Path(sys.argv[1]).read_text().splitlines()
case = {name: float(value) for name, value in map(str.split, lines)}
bending = 4 * (case["length"] / case["depth"]) ** 3
shear = 3.12 * case["length"] / case["depth"]
print("deflection =", 1e3 * case["load"] * (bending + shear) / (210e9 * 0.05))

"""Draws the guides' pictures from their own examples. Run it after changing one."""

import re
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

plt.switch_backend("agg")
for page in Path(__file__).resolve().parent.glob("*.md"):
    text = page.read_text(encoding="utf-8")
    wanted = re.findall(rf"\((pictures/{page.stem}-(\d+)\.png)\)", text)
    variables: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for example in re.findall("```python\n(.*?)```", text, re.DOTALL) if wanted else ():
            exec(example, variables)
    for path, number in wanted:
        plt.figure(int(number)).savefig(page.parent / path, dpi=80, bbox_inches="tight")
    plt.close("all")

"""The manual's Python runs as printed; the snippets of a page share their variables."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SNIPPETS = {
    page.name: found
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (found := re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
}


@pytest.mark.parametrize("page", SNIPPETS)
def test_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}
    for snippet in SNIPPETS[page]:
        exec(compile(snippet, page, "exec"), variables)
    assert "bc" in variables

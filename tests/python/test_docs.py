"""The manual's Python and commands run as printed; the snippets of a page share their state."""

import inspect
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import bayeschaos as bc

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def snippets(opening):
    pattern = re.compile(f"```{opening}(.*?)```", re.DOTALL)
    found = {page.name: pattern.findall(page.read_text(encoding="utf-8")) for page in PAGES}
    return {name: each for name, each in found.items() if each}


PYTHON = snippets("python\n")
# The other shell snippets are builds, which .ci/run does.
COMMANDS = snippets("sh\n(?=cd |bayeschaos )")


@pytest.fixture
def clone(tmp_path, monkeypatch):
    left_over = shutil.ignore_patterns(
        "*.sqlite*", "*-runs", "*.html", "todo.csv", "next.csv", "sink.*", "predicted.csv"
    )
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=left_over)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.parametrize("page", PYTHON)
def test_python_runs(page, clone):
    variables = {}
    for snippet in PYTHON[page]:
        exec(compile(snippet, page, "exec"), variables)
    assert "bc" in variables


@pytest.mark.parametrize("page", COMMANDS)
def test_commands_run(page, clone):
    done = subprocess.run(["sh", "-ec", "".join(COMMANDS[page])], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "95% interval" in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_every_public_name_is_in_the_reference_and_has_a_description():
    listed = re.findall(r"::: bayeschaos\.(\w+)", (ROOT / "docs" / "api.md").read_text())
    assert set(bc.__all__) - set(listed) == {"vector_instructions"}
    for name in bc.__all__:
        own = getattr(bc, name)
        assert own.__doc__, name
        for key, member in inspect.getmembers(own) if inspect.isclass(own) else ():
            if key[0] != "_" and (inspect.isfunction(member) or isinstance(member, property)):
                assert member.__doc__, f"{name}.{key}"

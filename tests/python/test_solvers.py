"""Solvers as they are: formats, picked outputs, Dakota's drivers and UM-Bridge servers."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import bayeschaos as bc
from bayeschaos.cli import main
from bayeschaos.running.dakota import parameters_text, read_responses
from bayeschaos.running.templates import as_read, filled
from studies import SQUARE, wait_for


def test_a_solver_that_reads_twenty_characters():
    script = 'BEGIN { printf "%.17g\\n", 10000 * substr("{{alpha}}", 1, 20) }'
    done = bc.study(bc.Command(["awk", script]), {"alpha": bc.Normal(1.2e-5, 5e-7)}, 30, initial=30)
    assert [run.y[0] for run in done.runs] == [10000 * run.x[0] for run in done.runs]
    assert done.posterior.mean().value == approx(0.12, rel=1e-6)


@pytest.mark.parametrize("forms", [[""], ["10"], ["10.3e"], ["+12.5E", ""], [".4g", "10.2e"]])
def test_what_is_stored_is_what_every_placeholder_writes(forms):
    random = np.random.default_rng(0)
    for value in random.normal(size=300) * 10.0 ** random.integers(-40, 40, 300):
        read = as_read(float(value), bc.Normal(0, 1), forms)
        assert read == approx(value, rel=6e-3 if forms != [""] else 1e-13)
        for form in forms:
            text = filled(b"{{a:%s}}" % form.encode(), {"a": read})
            assert float(text) == read
            assert len(text) <= 20


def test_formats_keep_their_columns():
    values = {"a": -1.2e-5, "n": 4.0, "run": 7, "a:b": 0.5}
    text = filled(b"{{a:10.3e}}{{n:5d}}|{{n}}|{{run:03d}}|{{a:10}}|{{a:b}}|{{n:<6.1f}}|", values)
    assert text == b"-1.200e-05    4|4|007|  -1.2e-05|0.5|4.0   |"


def test_a_coarse_format_stays_in_the_law_and_repeats_no_run():
    command = bc.Command(["awk", "BEGIN { print ({{a:4.1f}} - 0.42) ^ 2 }"])
    done = bc.study(command, {"a": bc.Uniform(0.04, 0.96)}, 15, initial=4, goal="minimum")
    assert sorted(run.x[0] for run in done.runs) == [k / 10 for k in range(1, 10)]
    assert done.reason == "exhausted"


@pytest.mark.parametrize(
    ("form", "cause"),
    [("8.3f", "too few digits"), ("6.3e", "wider than its field"), ("%e", "no valid format")],
)
def test_a_bad_format_is_refused_before_any_run(form, cause):
    with pytest.raises(ValueError, match=cause):
        bc.study(bc.Command(["echo", "{{a:" + form + "}}"]), {"a": bc.Normal(1.2e-5, 5e-7)}, 5)


STEPS = """
 displacements for set TIP and time 0.5

   2  1.0E-01  2.0E-01
   7  3.0E-01  4.0E-01

 displacements for set TIP and time 1.0

   2  5.0E-01  6.0E-01
   7  7.0E-01 -8.0D-01

 forces for set ROOT and time 1.0

   1  9.0E+01  0.0E+00
"""
LOG = "iter  drag  lift\n-----\n1 0.5 7\n2 0.25 8\n\nTotal time = 0.02\n"
TITLED = "stress\nid v\n1 0\n2 5\nstrain\nid v\n1 0\n2 999\n"
PICKED = [
    (STEPS, {"after": "displacements", "column": 3}, -0.8),
    (STEPS, {"after": "displacements", "column": 2, "row": "2"}, 0.5),
    (STEPS, {"after": "time 0.5", "column": 2, "row": 2}, 0.3),
    (STEPS, {"column": 2}, "several tables"),
    (STEPS, {"after": "stresses", "column": 2}, "no line with 'stresses'"),
    (STEPS, {"after": "forces", "column": 2, "row": "5"}, "no row that starts with 5"),
    (STEPS, {"pattern": r"^\s+7\s+(\S+)"}, 0.7),
    (STEPS, {"pattern": r"^\s+7\s+([\d.]+)"}, "takes only 7.0"),
    ("lift -1.5\n", {"pattern": r"lift\D*([\d.]+)"}, "takes only 1.5"),
    ("lift ******\n", {"pattern": r"lift (\S+)"}, "not a number"),
    ("nothing\n", {"pattern": r"lift (\S+)"}, "nothing that matches"),
    (LOG, {"column": "drag"}, 0.25),
    (LOG, {"column": "LIFT", "row": 1}, 7),
    (LOG, {"column": "lift", "row": 3}, "no row 3 among 2"),
    (LOG, {"column": "moment"}, "no table with a column 'moment'"),
    (LOG + LOG.replace("8", "9"), {"column": "lift"}, 9),
    (LOG + LOG, {"column": "lift", "row": 1}, "several times"),
    (TITLED, {"after": "stress", "column": "v", "row": "2"}, 5),
    (TITLED, {"column": "v"}, "several tables"),
    (TITLED.replace("stress", "step 1").replace("strain", "step 2"), {"column": "v"}, 999),
    ("res = 999\nres = NaN\n", {"pattern": r"res = ([-+\d.e]+)"}, np.nan),
    ("at 1 res 9\nat 2 res ****\n", {"pattern": r"at \d+ res ([\d.]+)"}, "not a number"),
    ("res = 12,345.6\n", {"pattern": r"res = ([\d.]+)"}, "12,345, which is not"),
    ("res = 1.234-105\n", {"pattern": r"res = ([\d.]+)"}, "1.234-105, which is not"),
    ("case,res,cd\nA,1.0,2.0\nB,1.0\n", {"column": "cd"}, "cut short"),
    ("i r cd\n1 1.0 2.0\n\n2 1.0\n", {"column": "cd"}, "cut short"),
    ("i r cd\n1 1.0 2.0\nWarning: slow\n2 1.0", {"column": "cd"}, "cut short"),
    ("i r cd\n1 1.0 2.0\nWarning: slow\n2 1.0-3.0\n", {"column": "cd"}, "spoilt"),
    ("i r cd\n1 1.0 2.0\n* 2 1.0 3.0\n", {"column": "cd"}, "spoilt"),
    ("\u03c3 4\n".encode() + b"\xb5\n", {"pattern": "\u03c3 (.*)"}, 4),
    (LOG + "iter  a  b\n1 2 3\n", {"column": "lift"}, 8),
    (LOG.replace("\n2", "\nWriting restart file\n2"), {"column": "lift"}, "text among the rows"),
    (LOG.replace("0.25 8", "0.2"), {"column": "drag"}, "cut short"),
    (LOG.replace("0.25 8", "0.25-8.0"), {"column": "drag"}, "cut short or spoilt"),
    (LOG.replace("0.25 8", "***** 8"), {"column": "drag"}, "not a number"),
    ('"Iter",  "CD" ,"ok"\r\n1, 0.5, no\r\n2, 0.4, yes\r\n', {"column": "CD"}, 0.4),
    ("t;force [N]\ns;N\n0.5;3\n1.0;4\n", {"column": "force", "row": 0.5}, 3),
    ("t;force\n0,5;3,5\n1;4,5\n", {"column": "force"}, "not a number"),
    ("0,5 3,5\n1,5 4,5\n", {"column": 1}, "no table"),
    ("# Time\tCd\n1\t0.3\n# restart\n2\t0.2\n", {"column": "Cd"}, 0.2),
    ("1 (2 3 4)\n", {"column": 3}, 3),
    (
        "| part | mass |\n|---|---|\n| wing | 3 |\n| tail | 1 |\n",
        {"column": "mass", "row": "wing"},
        3,
    ),
    ("step 1\ny = 1\nstep 2\ny = 2\n".encode("utf-16"), {}, 2),
]


@pytest.mark.parametrize(("text", "pick", "expected"), PICKED, ids=range(len(PICKED)))
def test_an_output_is_picked_from_a_file(tmp_path, text, pick, expected):
    (tmp_path / "out.dat").write_bytes(text if isinstance(text, bytes) else text.encode())
    command = bc.Command(["true"], outputs={"y": {"file": "out.dat", **pick}})
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=f"for y, out.dat .*{expected}"):
            command._read(tmp_path, ["y"])
    else:
        assert np.array_equal(command._read(tmp_path, ["y"]), [expected], equal_nan=True)


@pytest.mark.parametrize(
    ("pick", "cause"),
    [
        ({"colum": 1}, "takes the keys"),
        ({"column": 0}, "counted from 1"),
        ({"column": 1, "row": 0}, "counted from 1"),
        ({"row": 1}, "needs a column"),
        ({"pattern": "(a)(b)"}, "one group"),
        ({"pattern": "("}, "no regular expression"),
        ({"file": "../other"}, "inside the run's folder"),
    ],
)
def test_a_bad_pick_is_refused(pick, cause):
    with pytest.raises(ValueError, match=cause):
        bc.Command(["true"], outputs={"y": pick})


def test_a_failure_shows_its_folder_and_another_status_can_be_accepted(tmp_path):
    script = "echo {{x0}} >> {{here}}/started; echo {{x1}}; echo one >&2; echo two >&2; exit 3"
    path = tmp_path / "s.sqlite"
    with pytest.raises(ValueError, match="status 3: two") as caught:
        bc.study(bc.Command(["sh", "-c", script], base=tmp_path), SQUARE, 3, path=path)
    _, place, *ending = map(str.strip, str(caught.value).splitlines())
    assert ending == ["one", "two"]
    assert (Path(place.split()[3].rstrip(",")) / "stderr.txt").read_text() == "one\ntwo\n"
    command = bc.Command(["sh", "-c", script], base=tmp_path, accept_status=[3])
    done = bc.study(command, SQUARE, 3, path=path)
    assert [run.y[0] for run in done.runs] == [run.x[1] for run in done.runs]
    assert len((tmp_path / "started").read_text().split()) == 3
    assert "It stopped after 3 of at most 3 runs, because the budget is spent." in str(done)
    assert (done.goal, done.reason) == ("surrogate", "budget")


def test_wrong_keys_cost_no_run_however_often(tmp_path):
    def run(column):
        script = "echo {{x1}} >> {{here}}/started; echo a b; echo 1 {{x0}}"
        command = bc.Command(["sh", "-c", script], outputs={"y": {"column": column}}, base=tmp_path)
        return bc.study(command, SQUARE, 3, path=tmp_path / "s.sqlite")

    for wrong in "c", "d":
        with pytest.raises(ValueError, match=f"no table with a column '{wrong}'"):
            run(wrong)
    assert all(each.y == each.x[:1] for each in run("b").runs)
    assert len((tmp_path / "started").read_text().split()) == 3


def test_a_case_is_copied_with_its_empty_and_linked_folders(tmp_path):
    for name in "case/out", "meshes":
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "meshes" / "size").write_text("7\n")
    (tmp_path / "case" / "mesh").symlink_to(tmp_path / "meshes")
    script = "cp case/mesh/size case/out/y # {{x0}} {{x1}}"
    command = bc.Command(["sh", "-c", script], files=["case"], result="case/out/y", base=tmp_path)
    assert [run.y for run in bc.study(command, SQUARE, 3).runs] == [[7]] * 3


def test_a_dakota_script_finds_the_modules_beside_it(tmp_path):
    (tmp_path / "physics.py").write_text("def solve(lines):\n    return lines[1].split()[0]\n")
    (tmp_path / "driver.py").write_text(
        "import sys, physics\n"
        "print(physics.solve([*open(sys.argv[1])]), file=open(sys.argv[2], 'w'))"
    )
    driver = bc.DakotaDriver([sys.executable, "-S", "driver.py"], base=tmp_path)
    assert all(run.y == run.x[:1] for run in bc.study(driver, SQUARE, 3).runs)


@pytest.mark.parametrize("kind", ["standard", "aprepro"])
def test_the_parameters_file_is_that_of_real_dakota(kind):
    """The kept files were written by Dakota 6.24, for these variables and responses."""
    point = {
        "alpha": 1.2345678901234567e-5,
        "a_rather_long_name_of_an_input_here": -200.5,
        "g": 9.81,
    }
    theirs = Path(__file__).parents[1] / "models" / f"dakota-{kind}.in"
    assert parameters_text(1, point, ["lift", "drag"], kind == "aprepro") == theirs.read_text()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.5 f1\n2.5D0 f2\n", [1.5, 2.5]),
        ("1.5 2.5", [1.5, 2.5]),
        ("2.5 drag\n1.5 lift\n[ 1 2 ]\n", [1.5, 2.5]),
        ("2.5 drag\n1.5 f\n", "another place"),
        (" FAIL\n", "reports a failure"),
        ("1.5 lift\n", "1 values, for 2"),
        ("1,5\n2,5\n", "where a number"),
    ],
)
def test_results_files_are_read_as_dakota_reads_them(text, expected):
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=expected):
            read_responses(text, ["lift", "drag"])
    else:
        assert read_responses(text, ["lift", "drag"]) == expected


def test_a_dakota_driver_works_unchanged(tmp_path, capsys):
    (tmp_path / "templatedir").mkdir()
    (tmp_path / "templatedir" / "model.awk").write_text(
        '$2 == "a" {a = $1} $2 == "n" {n = $1; whole = $1 !~ /e/}\n'
        'END {printf "%.17g f1\\n%d f2\\n", a * n, whole}\n'
    )
    for name, text in ("driver", 'solve "$1" > "$2"'), ("solve", 'awk -f model.awk "$1"'):
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "study.toml").write_text("""
study.budget = 8
simulator = { dakota = ["driver"], files = ["templatedir/*"], outputs = ["product", "whole"] }
inputs.a = { distribution = "weibull", shape = 2, scale = 1e-3 }
inputs.n = { distribution = "discrete", values = [3, 4], probabilities = [0.5, 0.5] }
""")
    table = tmp_path / "runs.csv"
    assert main(["run", str(tmp_path / "study.toml"), "--table", str(table), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["study"]["reason"] == "budget"
    _, a, n, product, whole = np.loadtxt(table, delimiter=",", skiprows=1).T
    assert np.array_equal([product, whole], [a * n, np.ones(8)])


SERVER = """
import functools, sys, umbridge
from aiohttp import web

class Model(umbridge.Model):
    def get_input_sizes(self, config): return [1, 2]
    def get_output_sizes(self, config): return [1, 1]
    def supports_evaluate(self): return True
    def __call__(self, parameters, config):
        (a,), (b, c) = parameters
        return [[config["gain"] * a + b], [c / (a > 0.1)]]

web.run_app = functools.partial(web.run_app, host="127.0.0.1")
umbridge.serve_models([Model("forward")], int(sys.argv[1]))
"""


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", SERVER, str(port)], **quiet) as process:
        try:
            wait_for(listening)
            yield f"http://127.0.0.1:{port}", process
        finally:
            process.kill()


def test_a_um_bridge_server(tmp_path, capsys, server):
    url, process = server
    law = '{ distribution = "uniform", lower = 0, upper = 1 }'
    text = f"""
study = {{ budget = 10, initial = 10, workers = 2 }}
simulator = {{ umbridge = "{url}", config = {{ gain = 3 }}, outputs = ["y", "z"] }}
inputs = {{ a = {law}, b = {law}, c = {law} }}
"""
    (study := tmp_path / "study.toml").write_text(text)
    assert main(["run", str(study), "--json"]) == 0
    out, err = capsys.readouterr()
    found = json.loads(out)["outputs"]["y"]
    assert found["sobol"]["first"]["a"]["value"] == approx(0.9, abs=1e-3)
    assert len(found["runs"]["failed_rows"]) == 1
    assert "the server's model raised an error" in err
    assert bc.UMBridge(url, config={"gain": 2})([[1, 2, 3], [2, 0, 1]]).tolist() == [[4, 3], [4, 1]]
    with pytest.raises(ValueError, match="has 3 inputs, and the study has x0, x1"):
        bc.study(bc.UMBridge(url), SQUARE, 5)
    with pytest.raises(ValueError, match="one of the server's: forward"):
        bc.study(bc.UMBridge(url, "inverse"), SQUARE, 5)
    process.kill()
    process.wait()
    study.write_text(text.replace("budget = 10", "budget = 14"))
    assert main(["run", str(study)]) == 1
    assert "no UM-Bridge server answers" in capsys.readouterr().err
    assert main(["status", str(study)]) == 0
    assert "9 done, 1 failed" in capsys.readouterr().out

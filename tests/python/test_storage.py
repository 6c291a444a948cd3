import copy
import json
import pickle
import resource
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import bayeschaos as bc
from kinds import statistics
from recipes import answers
from simulators import fitted, smooth

KEPT = sorted((Path(__file__).parents[1] / "models").glob("*.bcm"))


@pytest.fixture(scope="module")
def post():
    return fitted(
        smooth, bc.Inputs({"a": bc.LogNormal(mu=0, sigma=0.2), "\u03b2": stats.beta(2, 3)}), 12
    )


@pytest.fixture
def saved(post, tmp_path):
    post.save(tmp_path / "model.bcm")
    return tmp_path / "model.bcm"


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
def test_files_of_every_version_open_whole(path):
    post = bc.load(path)
    expected, found = json.loads(path.with_suffix(".json").read_text()), answers(post)
    assert (found["outputs"], found["inputs"]) == (expected["outputs"], expected["inputs"])
    assert_allclose(found["values"], expected["values"], rtol=1e-12, atol=1e-12)
    # Version 2 put spikes in the error bar of one point, and passed a warped cheaper model up by a
    # second fit. Either made that error bar wider.
    if path.stem in ("v2-forms", "v2-levels"):
        assert (np.array(found["std"]) < (1 + 1e-4) * np.array(expected["std"])).all()
        assert_allclose(found["left_out"], expected["left_out"], atol=np.max(expected["std"]))
    else:
        assert_allclose(found["std"], expected["std"], rtol=1e-4)
        assert_allclose(found["left_out"], expected["left_out"], rtol=1e-4, atol=1e-6)
    noise = [0.1] if "plain" in path.name else None
    point = (post.X[:1] + post.X[1:2]) / 2
    assert len(post.update(point, post(point), noise=noise).X) == len(post.X) + 1


def test_the_kept_files_are_there():
    assert len(KEPT) >= 4


def test_saving_and_pickling_change_nothing(post, saved):
    for other in (bc.load(saved), pickle.loads(pickle.dumps(post)), copy.deepcopy(post)):
        assert str(other) == str(post)
        assert_array_equal(other.predict(post.X).std, post.predict(post.X).std)
        assert other.inputs["a"].sigma == 0.2


def test_inputs_and_results_can_be_pickled(post):
    inputs = bc.Inputs(post.inputs, {("a", "\u03b2"): 0.3})
    assert_array_equal(pickle.loads(pickle.dumps(inputs)).sample(5), inputs.sample(5))
    total = post.sobol().total
    assert pickle.loads(pickle.dumps(total))["a"].interval() == total["a"].interval()


def test_the_envelope_is_as_documented(saved):
    data = saved.read_bytes()
    assert struct.unpack_from("<8sIQ", data) == (b"\x89BCHS\r\n\x1a", 3, len(data) - 24)
    assert data[-4:] == struct.pack("<I", zlib.crc32(data[:-4]))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: data[:5], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"\n", "damaged"),
        (lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:], "checksum"),
        (lambda data: data[:8] + b"\4" + data[9:], "newer format version 4.*upgrade"),
        (lambda data: pickle.dumps(data), "not a bayeschaos model"),
    ],
)
def test_bad_files_are_explained(saved, spoil, cause):
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(ValueError, match=f"model.bcm cannot be loaded: .*{cause}"):
        bc.load(saved)


def test_missing_files_and_folders(post, tmp_path):
    for call in (bc.load, post.save):
        with pytest.raises(FileNotFoundError, match="nowhere"):
            call(tmp_path / "nowhere" / "model")


def test_a_failed_write_leaves_the_old_file(saved):
    before = saved.read_bytes()
    code = "import sys, bayeschaos as bc; bc.load(sys.argv[1]).save(sys.argv[1])"
    done = subprocess.run(
        [sys.executable, "-B", "-c", code, saved],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert "File too large" in done.stderr
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_private_file_stays_private(post, saved):
    saved.chmod(0o600)
    post.save(saved)
    assert saved.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("transform", [False, True])
def test_the_table_of_coefficients_rebuilds_the_mean_on_its_own_scale(post, transform):
    y = {"y": post.y, "z": post.X[:, 1] ** 2}
    both = bc.fit(post.inputs, post.X, y, transform=transform)
    table = both.coefficients()
    assert list(table) == ["degree_a", "degree_\u03b2", "coefficient_y", "coefficient_z"]
    design = bc.Terms(table.iloc[:, :2]).design(post.inputs, post.X)
    rebuilt = design @ np.array(table.iloc[:, 2:])
    assert_allclose(rebuilt[:, 0], both.polynomial("y")(post.X), atol=1e-12)
    assert_allclose(rebuilt[:, 1], both(post.X)[:, 1], atol=1e-12)
    # A finite table lacks the finest local detail, which is well inside the fit's own error.
    assert_allclose(rebuilt[:, 0], both(post.X)[:, 0], atol=0.5 * both.leave_one_out().rms[0])


KINDS = Path(__file__).parents[1] / "models"


@pytest.mark.parametrize(
    "path",
    sorted([*KINDS.glob("*/*.bcm"), *KINDS.glob("*/*.pickle")]),
    ids=lambda path: f"{path.parent.name}-{path.name}",
)
def test_every_kind_of_fit_keeps_its_runs_and_its_statistics(path):
    post = bc.load(path) if path.suffix == ".bcm" else pickle.loads(path.read_bytes())
    kept = json.loads(path.with_suffix(".json").read_text())
    found = statistics(post, np.array(kept["exact"]["points"]))
    assert found["runs"] == kept["runs"]
    for key, values in kept["exact"].items():
        assert_allclose(found["exact"][key], values, rtol=1e-11, atol=1e-11, err_msg=key)
    for key, (value, low, high) in kept["estimates"].items():
        now, rounding = np.array(found["estimates"][key][0]), 1e-9 * (1 + np.abs(value))
        assert_array_equal(np.isnan(now), np.isnan(value), err_msg=key)
        assert not ((now < low - rounding) | (now > high + rounding)).any(), key
    point = np.array(kept["exact"]["points"][:1])
    assert len(post.update(point, post(point)).X) == len(post.X) + 1


def test_the_kept_kinds_are_there():
    assert len(list(KINDS.glob("v2-kinds/*.bcm"))) >= 40

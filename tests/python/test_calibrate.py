import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import stats

import bayeschaos as bc
from simulators import alike, fitted, holds

NORMAL = bc.Inputs({"theta": bc.Normal(0, 1)})
SQUARE = alike(bc.Uniform(-1, 1), 2)
TIMES = np.linspace(0, 2, 20)


def decay(x):
    return (2 + x[:, :1]) * np.exp(-(1.5 + x[:, 1:]) * TIMES) + np.sin(3 * x[:, :1] * TIMES)


def doubled(surrogate_variance):
    """2 theta, plus a constant of that variance which the one run is too noisy to show."""
    prior = bc.GaussianPrior([0, 2], [np.sqrt(surrogate_variance), 0])
    return bc.fit(NORMAL, [0.0], [0.0], degree=1, prior=prior, noise=1e6)


@pytest.mark.parametrize(("doubt", "mean", "variance"), [(0, 24 / 17, 1 / 17), (0.75, 1.2, 0.2)])
def test_a_linear_model(doubt, mean, variance):
    found = bc.calibrate(doubled(doubt), 3, noise=0.5, samples=40_000)
    assert found.samples.shape == (40_000, 1)
    assert found.samples.mean() == approx(mean, abs=0.01)
    assert found.samples.var() == approx(variance, rel=0.03)
    assert found.log_evidence == approx(stats.norm.logpdf(3, 0, np.sqrt(4.25 + doubt)), abs=0.04)
    assert found.converged


def test_repeats_average_the_noise_but_not_the_discrepancy():
    found = bc.calibrate(doubled(0), [2, 4, 3, 3], noise=1, discrepancy=np.sqrt(0.75))
    assert found.x.value == approx([1.2], abs=0.03)
    assert found.x.std**2 == approx([0.2], rel=0.1)


def test_noise_is_learned_from_repeats():
    measured = np.random.default_rng(0).normal(1, 0.3, 50)
    assert bc.calibrate(doubled(0), measured).noise.value == approx(measured.std(), rel=0.1)


def test_both_modes_are_found_with_their_weights():
    post = fitted(lambda x: x[:, 0] ** 2, bc.Inputs({"t": bc.Normal(0.3, 1)}), 8)
    found = bc.calibrate(post, 2.25, noise=0.01)
    assert_allclose(abs(found.samples), 1.5, atol=0.02)
    assert (found.samples > 0).mean() == approx(1 / (1 + np.exp(-0.9)), abs=0.05)
    assert found.credibility([1.5, 0]).tolist() == [approx(0.2, abs=0.3), 1]


def test_regions_hold_the_truth_although_the_surrogate_is_rough():
    held = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        truth = random.uniform(-1, 1, (1, 2))
        measured, post = random.normal(decay(truth), 0.002), fitted(decay, SQUARE, 10, seed)
        both = (
            bc.calibrate(post, measured, noise=0.002, surrogate_error=e, samples=400)
            for e in (True, False)
        )
        held.append([found.credibility(truth[0]) <= 0.95 for found in both])
    honest, plain = np.mean(held, axis=0)
    assert honest >= 0.85
    assert plain < 0.3


def test_a_wrong_simulator_is_noticed_and_a_discrepancy_mends_it():
    post, truth = fitted(decay, SQUARE, 60), np.array([0.3, -0.2])
    measured = decay(truth[None])[0] + 0.1 * np.cos(2 * TIMES)
    naive = bc.calibrate(post, measured, noise=0.002, samples=1000)
    assert "No inputs reproduce" in str(naive)
    wiser = bc.calibrate(
        post, measured, noise=0.002, discrepancy="learn", positions=TIMES, samples=1000
    )
    assert holds(wiser.x, truth, 0.99).all()
    assert "discrepancy (std)" in str(wiser)
    assert "No inputs" not in str(wiser)


def test_names_a_prior_and_the_next_runs():
    def three(x):
        return {"sum": x.sum(axis=1), "grow": np.exp(3 * x[:, 0]), "unused": np.sin(4 * x[:, 1])}

    post = fitted(three, SQUARE, 9)
    found = bc.calibrate(post, {"grow": np.exp(1.5), "sum": 0.2}, noise={"sum": 0.01, "grow": 0.05})
    assert_allclose(found.x.value, [0.5, -0.3], atol=0.03)
    assert_array_equal(pickle.loads(pickle.dumps(found)).samples, found.samples)
    pinned = bc.calibrate(post, {"sum": 0.2}, noise=0.01, prior={"x0": 0.9})
    assert pinned.x["x1"].value == approx(-0.7, abs=0.01)
    rough = fitted(decay, SQUARE, 10)
    near = bc.calibrate(rough, decay(np.array([[0.6, 0.5]])), noise=0.002, samples=400)
    assert np.linalg.norm(rough.suggest(1, near)[0] - [0.6, 0.5]) < 0.25


def test_arviz_gets_the_chains():
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        data = bc.calibrate(doubled(0), 3, noise=0.5).to_arviz()
    assert data.posterior["theta"].shape == (4, 1000)


@pytest.mark.parametrize(
    ("measured", "options", "cause"),
    [
        ([[1, 2]], {}, "measurements of 2 outputs"),
        ({"z": 1}, {}, "no output 'z'"),
        (np.nan, {}, "must be measured"),
        (1, {"noise": 0}, "finite and positive"),
        (1, {"noise": "guess"}, "or 'learn'"),
        (1, {"positions": [0]}, "for a discrepancy"),
        (1, {"prior": {"theta": bc.Normal(0, 100)}}, "reaches beyond"),
    ],
)
def test_bad_calibrations_are_explained(measured, options, cause):
    with pytest.raises(ValueError, match=cause):
        bc.calibrate(doubled(0), measured, **options)


def test_plain_mistakes_are_noted():
    x = alike(bc.Uniform(-1, 1), 2).sample(15)
    post = bc.fit(alike(bc.Uniform(-1, 1), 2), x, {"u": x.sum(1), "v": np.exp(x[:, 0])})
    scattered = bc.calibrate(post, {"u": [0.5, 1.5, -0.5], "v": 1.15}, noise=0.01, samples=400)
    assert "Repeated measurements differ" in str(scattered)
    assert "Check their units" in str(bc.calibrate(post, [500, 1150], samples=400))

"""A posterior under other laws, joint laws from samples, and runs outside the laws."""

import pickle

import numpy as np
import pandas as pd
import pytest

import bayeschaos as bc

CUBE = bc.Inputs({name: bc.Uniform(0, 1) for name in "abc"})
INNER = bc.Inputs({name: bc.Uniform(0.25, 0.75) for name in "abc"})
NORMALS = bc.Inputs({name: bc.Normal(0, 1) for name in "ab"})


def smooth(x):
    return np.exp(x[:, 0] * x[:, 1]) + np.sin(3 * x[:, 2]) / (1 + x[:, 0])


def growing(x):
    return np.exp(x[:, 0] + x[:, 1] / 2) + np.sin(3 * x[:, 2])


def moments_of_growing(ends):
    """For uniform laws."""
    (a, b), (c, d), (e, f) = ends

    def power(k):
        return (
            (np.exp(k * b) - np.exp(k * a))
            / (k * (b - a))
            * (np.exp(k * d / 2) - np.exp(k * c / 2))
            / (k * (d - c) / 2)
        )

    wave = (np.cos(3 * e) - np.cos(3 * f)) / (3 * (f - e))
    square = 0.5 - (np.sin(6 * f) - np.sin(6 * e)) / (12 * (f - e))
    return power(1) + wave, power(2) - power(1) ** 2 + square - wave**2


def holds(estimate, truth, level=0.95):
    low, high = estimate.interval(level)
    return low <= truth <= high


@pytest.fixture(scope="module")
def post():
    return bc.fit(CUBE, CUBE.sample(40), smooth(CUBE.sample(40)))


def test_narrower_shifted_and_dependent_laws_have_their_closed_forms():
    dependent, held = bc.Inputs(dict(NORMALS), {("a", "b"): 0.6}), []
    for seed in range(10):
        x = CUBE.sample(25, seed)
        post = bc.fit(CUBE, x, growing(x), seed=seed)
        for ends in [(0.3, 0.6), (0, 0.5), (0, 1)], [(0.3, 1.3), (0, 1), (-0.2, 0.8)]:
            other = post.under({n: bc.Uniform(*pair) for n, pair in zip("abc", ends, strict=True)})
            mean, variance = moments_of_growing(ends)
            assert other.mean().value == pytest.approx(mean, rel=0.02)
            assert other.variance().value == pytest.approx(variance, rel=0.05)
            held += [holds(other.mean(), mean), holds(other.variance(), variance)]
        x = NORMALS.sample(20, seed)
        post = bc.fit(NORMALS, x, np.sin(x[:, 0] / 2) * x[:, 1] + x[:, 0], seed=seed)
        held.append(holds(post.under(dependent).mean(), 0.3 * np.exp(-1 / 8)))
    assert np.mean(held) >= 0.9


def test_error_bars_grow_where_the_laws_leave_the_runs(post):
    stds = [post.under({"a": bc.Uniform(low, low + 0.3)}).mean().std for low in (0.3, 1.0, 1.6)]
    assert 3 * stds[0] < stds[1] < stds[2] / 2
    with pytest.raises(ValueError, match="too far outside"):
        post.under({"a": bc.Uniform(100, 200)})


def test_other_laws_serve_every_question(post, tmp_path):
    other = post.under({"a": bc.Normal(0.5, 0.02), "b": 0.3})
    y = smooth(x := other.inputs.sample(20_000))
    assert np.array_equal(other(x), post(x))
    assert other.quantile(0.9).value == pytest.approx(np.quantile(y, 0.9), abs=0.01)
    assert other.polynomial().mean() == pytest.approx(y.mean(), abs=0.01)
    assert other.sobol().total["b"].value == pytest.approx(0, abs=1e-3)
    assert other.derive(lambda y: 2 * y).mean().value == pytest.approx(2 * y.mean(), abs=0.02)
    assert other.failure(bc.Limit(0, upper=1.8)).probability.value == pytest.approx(
        (y > 1.8).mean(), abs=0.03
    )
    assert abs(other.suggest(2)[:, :2] - [0.5, 0.3]).max() < 0.1
    assert other.minimum(average_over="a").value == pytest.approx(np.exp(0.15), abs=0.02)
    assert "outside the laws" in str(other)
    other.save(tmp_path / "model")
    again = bc.load(tmp_path / "model").update(x[:3], y[:3], refit=False)
    assert again.mean().value == pytest.approx(y.mean(), abs=0.01)


def test_runs_outside_the_laws_are_used():
    x = CUBE.sample(60)
    post = bc.fit(INNER, x, smooth(x))
    assert holds(post.mean(), 1.90122)
    assert post.mean().value == pytest.approx(1.90122, abs=1e-3)
    assert "lie outside the laws of a, b, c" in str(post)
    assert INNER._admit(post.minimum().x[None]).all()
    inside = bc.fit(INNER, INNER.sample(10), smooth(INNER.sample(10)))
    assert inside.update(x, smooth(x)).mean().value == pytest.approx(1.90122, abs=1e-3)
    with pytest.raises(bc.RowError, match="check the unit"):
        bc.fit(INNER, x * [1000, 1, 1], smooth(x))


def test_fractions_that_sum_to_one():
    def blend(x):
        return x @ [5, 3, 4] + 4 * x[:, 0] * x[:, 1] + np.exp(-3 * x[:, 2])

    samples = pd.DataFrame(
        np.random.default_rng(0).dirichlet([4, 3, 3], 20_000), columns=list("abc")
    )
    joint = pickle.loads(pickle.dumps(bc.Inputs.from_samples(samples)))
    x = joint.sample(40)
    assert x.sum(axis=1) == pytest.approx(1)
    post = pickle.loads(pickle.dumps(bc.fit(joint, x, blend(x))))
    assert post.std().value == pytest.approx(0.412, abs=0.006)
    assert post.suggest(3).sum(axis=1) == pytest.approx(1)
    assert "tied" not in str(post)
    apart = bc.fit({"a": bc.Beta(4, 6), "b": bc.Beta(3, 7), "c": bc.Beta(3, 7)}, x, blend(x))
    assert "a, b, c are tied" in str(apart)
    assert "from_samples" in str(apart)
    assert apart.under(samples).std().value == pytest.approx(0.412, abs=0.006)


def test_the_indices_of_samples_are_those_of_their_law():
    laws = bc.Inputs({name: bc.Normal(0, 1) for name in "abc"}, {("a", "b"): 0.7})
    x = laws.sample(20)
    post = bc.fit(laws, x, x @ [1, 2, 1.5])
    other = post.under(dict(zip("abc", laws.sample(4000).T, strict=True)))
    for kind in "first", "total", "shapley":
        assert getattr(other.sobol(), kind).value == pytest.approx(
            getattr(post.sobol(), kind).value, abs=0.04
        )
    assert other.main_effect("a", [1.0]).value == pytest.approx(2.4, abs=0.2)
    found = other.failure(bc.Limit(0, upper=30))
    assert 1e-4 < found.probability.interval()[1] < 2e-3
    with pytest.raises(ValueError, match="given by samples"):
        other.minimum()


def test_a_calibrated_prediction():
    x = NORMALS.sample(12)
    post = bc.fit(NORMALS, x, {"seen": x[:, 0], "wanted": x.sum(axis=1)})
    calibrated = post.under(bc.calibrate(post, {"seen": 1.0}, noise=0.5))
    assert calibrated.mean()["wanted"].value == pytest.approx(0.8, abs=0.1)
    assert calibrated.variance()["wanted"].value == pytest.approx(1.2, abs=0.15)


def test_samples_in_an_inputs_file(tmp_path):
    rows = "".join(f"{k / 40};{1 - k / 40};{'Steel' if k < 10 else 'brass'}\n" for k in range(40))
    (tmp_path / "parts.csv").write_text("a;b;metal\n" + rows)
    (tmp_path / "inputs.toml").write_text(
        '[samples]\nfile = "parts.csv"\ncolumns = ["a", "b", "metal"]\n[inputs]\n'
        'metal = { distribution = "categorical", values = ["steel", "brass"] }\n'
        'load = { distribution = "normal", mean = 0, std = 1 }\n'
    )
    x = bc.read_inputs(tmp_path / "inputs.toml").sample(20)
    assert x[:, 0] + x[:, 1] == pytest.approx(1)
    assert np.array_equal(x[:, 2] == "steel", x[:, 0] < 0.25)
    assert x[:, 3].std() == pytest.approx(1, abs=0.4)


def test_few_samples_of_one_input_leave_the_others_their_laws():
    inputs = bc.Inputs({"a": bc.Uniform(0, 1), "b": bc.Normal(0, 1)})
    x, few = inputs.sample(12), np.random.default_rng(0).uniform(0, 1, 40)
    post = bc.fit(inputs, x, x.sum(axis=1)).under({"a": few})
    assert post.std().value == pytest.approx(np.sqrt(1 + few.var()), rel=0.01)
    assert post.probability(above=3).value == pytest.approx(0.009, rel=0.2)
    with pytest.raises(ValueError, match="degree is fixed"):
        bc.fit(inputs, x, x.sum(axis=1), degree=2).under({"a": bc.Uniform(0.5, 1.5)})

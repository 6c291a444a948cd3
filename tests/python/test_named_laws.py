import math
import pickle

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import bayeschaos as bc

LEVELS = np.array([0.001, 0.1, 0.5, 0.9, 0.999])


def read(tmp_path, entry):
    (tmp_path / "inputs.toml").write_text(f"inputs.x = {{ distribution = {entry} }}", "utf-8")
    return bc.read_inputs(tmp_path / "inputs.toml")["x"]


SAME = {
    '"weibull", shape = 2, scale = 3': stats.weibull_min(2, scale=3),
    '"Weibull", shape = 0.7, scale = 3, loc = 1': stats.weibull_min(0.7, 1, 3),
    '"weibull", c = 2, scale = 3': stats.weibull_min(2, scale=3),
    '"gumbel", location = 5, scale = 2': stats.gumbel_r(5, 2),
    '"gumbel", loc = 5, scale = 2': stats.gumbel_r(5, 2),
    '"triangular", lower = 1, mode = 2, upper = 5': stats.triang(0.25, 1, 4),
    '"triangular", lower = 1, mode = 1, upper = 5': stats.triang(0, 1, 4),
    '"triangular", c = 0.25, loc = 1, scale = 4': stats.triang(0.25, 1, 4),
    '"beta", alpha = 2, beta = 5, lower = 10, upper = 20': stats.beta(2, 5, 10, 10),
    '"beta", a = 2, b = 5, loc = 10, scale = 10': stats.beta(2, 5, 10, 10),
    '"beta", a = 1, b = 1, lower = 0.5, upper = 7': stats.uniform(0.5, 0.5),
    '"gamma", shape = 3, rate = 10': stats.gamma(3, scale=0.1),
    '"gamma", a = 3, scale = 0.1': stats.gamma(3, scale=0.1),
    '"exponential", rate = 4': stats.expon(scale=0.25),
    '"exponential", scale = 4': stats.expon(scale=4),
    '"exponential", mean = 4, upper = 8': stats.truncexpon(2, scale=4),
}


@pytest.mark.parametrize("entry", SAME)
def test_parameters_mean_what_they_say(tmp_path, entry):
    assert read(tmp_path, entry).quantile(LEVELS) == approx(SAME[entry].ppf(LEVELS), rel=1e-7)


@pytest.mark.parametrize(
    "name", ["Weibull", "Gumbel", "Triangular", "Beta", "Gamma", "Exponential"]
)
@pytest.mark.parametrize(("mean", "std"), [(2.1e11, 2e8), (1.2e-5, 2e-6), (3, 4)])
def test_a_law_has_the_mean_and_the_std_that_it_was_given(name, mean, std):
    bounds = {"lower": mean - 2 * std, "upper": mean + 5 * std} if name == "Beta" else {}
    law = getattr(bc, name)(mean=mean, std=std, **bounds)
    z, weights = np.linspace(-7, 7, 20001, retstep=True)
    x, weights = law.quantile(stats.norm.cdf(z)), weights * stats.norm.pdf(z)
    assert weights @ (x - mean) == approx(0, abs=1e-5 * std)
    assert math.sqrt(weights @ (x - mean) ** 2) == approx(std, rel=1e-5)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('"weibull", shape = 2, mean = 3', "takes {shape, scale} or {mean, std}"),
        ('"weibull", mean = -1, std = 1', "the mean must be above 0"),
        ('"gamma", shape = 2, scale = 1, rate = 1', "but was given shape, scale, rate"),
        ('"gamma", a = 2, rate = 1', "but was given a, rate"),
        ('"gumbel", mean = 1, std = 0', "std must be positive"),
        ('"triangular", lower = 1, mode = 9, upper = 5', "must rise"),
        ('"beta", mean = 0.5, std = 0.6', "std must be less than 0.5"),
        ('"normal", mean = 0, std = 1, unit = 3', "a unit is a text"),
    ],
)
def test_bad_parameters_are_explained(tmp_path, entry, cause):
    with pytest.raises(ValueError, match=f"input 'x': .*{cause}"):
        read(tmp_path, entry)


def test_units_stay_with_the_model(tmp_path):
    laws = {
        "a": read(tmp_path, '"normal", mean = 0, std = 1, lower = 0, unit = "\xb5m"'),
        "b": bc.Truncated(bc.Gumbel(mean=1, std=1, unit="<N>"), upper=9),
        "c": stats.gamma(3),
        "d": bc.Uniform(0, 1),
    }
    inputs = bc.Inputs(laws, units={"c": "1/s"})
    post = bc.fit(inputs, x := inputs.sample(10), x.sum(1))
    post.save(tmp_path / "model")
    for kept in bc.load(tmp_path / "model").inputs, pickle.loads(pickle.dumps(inputs)):
        assert kept.units == {"a": "\xb5m", "b": "<N>", "c": "1/s"}
        assert repr(kept) == repr(inputs)
    post.report(tmp_path / "report.html")
    assert "b [&lt;N&gt;]" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("upper", [100, np.inf])
def test_a_discrete_law_with_gaps(upper):
    class Tens(stats.rv_discrete):
        def _pmf(self, k):
            return np.where(k % 10 == 0, stats.binom.pmf(k // 10, 10, 0.3), 0)

    nodes, weights = bc.quadrature.gauss(Tens(a=0, b=upper)(loc=5), 3)
    assert weights @ nodes == approx(35)
    assert weights @ (nodes - 35) ** 2 == approx(210)

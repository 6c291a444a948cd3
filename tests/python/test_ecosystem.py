import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from SALib.util import scale_samples
from sklearn.utils.estimator_checks import parametrize_with_checks

import bayeschaos as bc
from bayeschaos.sklearn import ChaosRegressor
from simulators import alike, smooth


@parametrize_with_checks([ChaosRegressor()])
def test_scikit_learn_s_own_checks(estimator, check):
    check(estimator)


def test_the_regressor_is_the_fit_with_columns_matched_by_name():
    inputs = alike(bc.Uniform(-1, 1), 3)
    x, new = inputs.sample(20), inputs.sample(5, seed=1)
    frame, other = (pd.DataFrame(each, columns=list(inputs)).iloc[:, ::-1] for each in (x, new))
    value, std = ChaosRegressor(inputs).fit(frame, smooth(x)).predict(other, return_std=True)
    expected = bc.fit(inputs, x, smooth(x)).predict(new)
    assert_allclose([value, std], [expected.value, expected.std])


def test_salib_s_laws_are_ours():
    laws = {
        "unif": [1, 3],
        "logunif": [0.1, 10],
        "norm": [2, 0.5],
        "lognorm": [0.3, 0.2],
        "triang": [1, 3, 0.25],
        "truncnorm": [0, 2, 0.5, 1],
    }
    problem = {"num_vars": 6, "names": list(laws), "bounds": [*laws.values()], "dists": list(laws)}
    u = np.tile([[0.1], [0.6]], 6)
    ours = [law.quantile(u[:, 0]) for law in bc.Inputs(problem).values()]
    assert_allclose(np.transpose(ours), scale_samples(u.copy(), problem), rtol=1e-8)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"dists": ["unif", "beta"]}, "input 'b': SALib's dists"),
        ({"bounds": [[0, 1], [0, 1, 2]]}, "do not suit 'unif'"),
        ({"names": ["a", "a"]}, "distinct names"),
        ({"num_vars": 3}, "distinct names"),
    ],
)
def test_a_bad_problem_is_explained(change, cause):
    with pytest.raises(ValueError, match=cause):
        bc.Inputs({"num_vars": 2, "names": ["a", "b"], "bounds": [[0, 1]] * 2} | change)


def test_importing_leaves_the_slow_libraries_alone():
    code = "import sys, bayeschaos; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "pandas", "scipy", "sklearn"} & set(loaded)


def test_features_without_laws_keep_their_units_and_do_not_explode():
    random = np.random.default_rng(0)
    x = random.lognormal(0, 1, (560, 3))
    y = np.log(x[:, 0]) + np.sqrt(x[:, 1]) + 0.1 * random.normal(size=560)
    model = ChaosRegressor(noise="learn").fit(x[:60], y[:60])
    assert model.score(x[60:], y[60:]) > 0.6
    assert_allclose(model.posterior_(x[:3]), model.predict(x[:3]))
    assert model.predict([[1, 100, 1]], return_std=True)[1] > y.std()

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats
from scipy.spatial.distance import cdist, pdist

import bayeschaos as bc
from simulators import alike, fitted, ishigami, scored, smooth

CUBE = alike(bc.Uniform(-1, 1), 3)
LINE = alike(bc.Uniform(-1, 1), 1)
GOALS = [
    "surrogate",
    "information",
    "mean",
    "variance",
    "sobol",
    bc.Exceedance(2.0),
    "minimum",
    bc.Maximum(method="knowledge"),
]


@pytest.fixture(scope="module")
def post():
    return fitted(smooth, CUBE, 12)


@pytest.mark.parametrize("goal", GOALS, ids=str)
def test_a_batch_is_new_distinct_and_reproducible(post, goal):
    x = post.suggest(4, goal)
    assert x.shape == (4, 3)
    assert (abs(x) <= 1).all()
    assert min(pdist(x).min(), cdist(x, post.X).min()) > 1e-5
    assert_array_equal(x, fitted(smooth, CUBE, 12, threads=1).suggest(4, goal))


@pytest.mark.parametrize("goal", ["information", "mean"])
def test_the_best_run_for_a_straight_line(goal):
    # After a run at -1, the covariance is I - v v' / 5 for v = (1, -sqrt 3).
    post = bc.fit(LINE, [-1], [0], degree=1, prior=bc.GaussianPrior(), noise=1)
    x = np.linspace(-1, 1, 201)
    rows = np.column_stack([np.ones_like(x), np.sqrt(3) * x])
    shared = rows @ (np.eye(2) - np.outer(rows[0], rows[0]) / 5)
    variances = (shared * rows).sum(axis=1)
    gains = variances if goal == "information" else shared[:, 0] ** 2 / (variances + 1)
    assert np.interp(post.suggest(1, goal)[0, 0], x, gains) > 0.98 * gains.max()


def test_suggested_runs_beat_a_hypercube():
    """Where the gain is large. Smaller ones take more seeds, as in bench/suggestions.py."""
    inputs, ratios = alike(bc.Uniform(-np.pi, np.pi), 3), []
    for seed in range(6):
        post = fitted(ishigami, inputs, 20, seed)
        for _ in range(4):
            x = post.suggest(10, seed=seed)
            post = post.update(x, ishigami(x))
        plain = fitted(ishigami, inputs, 60, seed)
        ratios.append(scored(post, ishigami)[0] / scored(plain, ishigami)[0])
    assert np.exp(np.mean(np.log(ratios))) < 0.8


def test_an_exceedance_draws_runs_to_its_threshold():
    x = fitted(smooth, CUBE, 20).suggest(6, bc.Exceedance(2.5))
    assert np.median(abs(smooth(x) - 2.5)) < 0.3


def test_pending_and_failed_runs_are_kept_away_from(post):
    first = post.suggest(2)
    assert cdist(post.suggest(3, pending=first), first).min() > 0.2
    with pytest.warns(bc.FailedRunsWarning):
        failed = post.update(first, [np.nan, np.nan])
    for goal in "surrogate", "minimum":
        assert cdist(failed.suggest(3, goal), first).min() > 0.05


@pytest.mark.parametrize("output", [None, "v"])
def test_runs_that_failed_in_a_later_output_are_kept_away_from(output):
    def both(x):
        return {"u": x[:, 0], "v": smooth(x)}

    post = fitted(both, CUBE, 12)
    first = post.suggest(2, output="v")
    with pytest.warns(bc.FailedRunsWarning):
        failed = post.update(first, both(first) | {"v": [np.nan, np.nan]})
    assert cdist(failed.suggest(3, output=output), first).min() > 0.3


def test_suggestions_stay_where_the_inputs_have_probability():
    laws = {
        "a": bc.Normal(0, 1),
        "b": bc.Normal(0, 1),
        "c": stats.expon(),
        "k": bc.Discrete([1, 2, 5], [0.5, 0.3, 0.2]),
        "f": 3,
    }
    inputs = bc.Inputs(laws, {("a", "b"): 0.9})
    a, b, c, k, f = fitted(lambda x: np.sin(x).sum(axis=1), inputs, 20).suggest(10, "information").T
    assert ((a * a - 1.8 * a * b + b * b) / 0.19 < 4**2).all()
    assert ((c > 0) & (c < 8)).all()
    assert set(k) <= {1, 2, 5}
    assert set(f) == {3}


def test_candidates_and_their_costs(post):
    candidates = np.vstack([post.X[:3], CUBE.sample(4, seed=5)])
    chosen = post.suggest(4, candidates=candidates)
    assert sorted(map(tuple, chosen)) == sorted(map(tuple, candidates[3:]))
    costs = np.where((candidates == chosen[0]).all(axis=1), 1e6, 1)
    assert_array_equal(post.suggest(4, candidates=candidates, cost=costs)[-1], chosen[0])
    with pytest.raises(ValueError, match="only 4 points are left"):
        post.suggest(5, candidates=candidates)


def test_a_cost_that_varies_with_the_input(post):
    assert (post.suggest(4, cost=lambda x: np.exp(5 * x[:, 1]))[:, 1] < -0.3).all()


def test_a_noisy_simulator_may_be_run_again():
    post = bc.fit(LINE, [-1, 1], [0, 1], degree=1, prior=bc.GaussianPrior(), noise=1)
    assert abs(post.suggest(1, candidates=[-1, 0, 1])[0, 0]) == 1


@pytest.mark.parametrize(("cheap_runs", "costs", "level"), [(8, [1, 100], 0), (80, [1, 3], 1)])
def test_the_level_follows_where_the_doubt_is(cheap_runs, costs, level):
    low = fitted(lambda x: smooth(x) - 0.3 * np.sin(3 * x[:, 1]), CUBE, cheap_runs, seed=1)
    x, levels = fitted(smooth, CUBE, 7, prior=low).suggest_levels(2, costs)
    assert x.shape == (2, 3)
    assert levels.tolist() == [level] * 2


def test_many_outputs_and_constant_ones():
    field = fitted(lambda x: np.outer(smooth(x), range(20)), CUBE, 12)
    few = fitted(lambda x: {"flat": 0 * x[:, 0], "y": smooth(x)}, CUBE, 12)
    for post in field, few, fitted(lambda x: 0 * x[:, 0], CUBE, 5):
        assert pdist(post.suggest(3)).min() > 0.1
    with pytest.raises(ValueError, match="one output"):
        few.suggest(1, "minimum")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"goal": "best"}, "the goal is one of"),
        ({"count": 501}, "from 1 to 500"),
        ({"pending": [[0, 0, 9]]}, "pending runs: row 0"),
        ({"cost": lambda x: x[:, 0]}, "one positive number"),
        ({"cost": [1, 2]}, "one number for each candidate"),
        ({"goal": "pareto"}, "from 2 to 4"),
        ({"goal": bc.Minimum(average_over=list(CUBE))}, "none is left"),
    ],
)
def test_bad_requests_are_explained(post, options, cause):
    with pytest.raises(ValueError, match=cause):
        post.suggest(**options)

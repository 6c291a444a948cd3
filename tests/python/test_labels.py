"""The labels of series and frames are followed, or the call is refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pytest import approx

import bayeschaos as bc

INPUTS = bc.Inputs({"a": bc.Uniform(0, 1), "b": bc.Uniform(0, 1)}, units={"a": "m"})
X = pd.DataFrame(INPUTS.sample(12), columns=["a", "b"])
Y = 3 * X.a + X.b
MOVED = Y.sort_values()


@pytest.fixture(scope="module")
def post():
    return bc.fit(INPUTS, {"a": X.a, "b": X.b}, Y)


def test_series_in_one_order_are_fitted(post):
    assert post.sobol().first.value == approx([0.9, 0.1], abs=1e-4)
    order = X.b.sort_values().index
    moved = bc.fit(INPUTS, {"a": X.a[order], "b": X.b[order]}, Y[order], noise=Y[order] * 1e-6)
    assert moved.sobol().first.value == approx([0.9, 0.1], abs=1e-3)


CALLS = {
    "X": lambda post: bc.fit(INPUTS, {"a": X.a, "b": X.b.sort_values()}, Y.to_numpy()),
    "y": lambda post: bc.fit(INPUTS, dict(X), MOVED),
    "outputs": lambda post: bc.fit(INPUTS, X.to_numpy(), {"u": Y, "v": MOVED}),
    "noise": lambda post: bc.fit(INPUTS, X.to_numpy(), Y, noise=MOVED),
    "gradients": lambda post: bc.fit(INPUTS, X, Y, gradients={"a": Y, "b": MOVED}),
    "update": lambda post: post.update(X, Y, noise=MOVED),
    "stack": lambda post: bc.stack(INPUTS, {"u": (X, MOVED)}),
    "predict": lambda post: post.predict({"a": X.a, "b": X.b.sort_values()}),
    "cost": lambda post: post.suggest(candidates=X, cost=MOVED),
    "probability": lambda post: post.probability(above=Y, below=MOVED + 9),
    "value": lambda post: bc.observe.value(X, MOVED),
    "std": lambda post: bc.observe.derivative(X, "a", Y, std=MOVED),
    "at": lambda post: bc.observe.mean(MOVED, at={"a": X.a}),
    "weights": lambda post: bc.observe.average(X, 1, weights=MOVED),
    "coefficient": lambda post: bc.observe.equation(X, {"a": MOVED}),
    "divisor": lambda post: bc.linear.value(X) / MOVED,
    "sum": lambda post: bc.linear.value(X) - bc.linear.value(X.sort_values("a")),
    "discrete": lambda post: bc.Discrete(Y, MOVED / MOVED.sum()),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_rows_in_another_order_are_refused(post, call):
    with pytest.raises(ValueError, match="same row labels in different orders"):
        call(post)


def test_noise_goes_by_the_outputs_names():
    y = {"u": Y, "v": Y**2}
    expected = bc.fit(INPUTS, X, y, noise=[[0.01, 0.5]]).mean().std
    named = {"v": 0.5, "u": 0.01}
    for noise in named, pd.Series(named), pd.DataFrame([named]):
        assert_array_equal(bc.fit(INPUTS, X, y, noise=noise).mean().std, expected)
    with pytest.raises(ValueError, match="noise is labelled v, w, and must name u, v"):
        bc.fit(INPUTS, X, y, noise=pd.Series({"v": 0.5, "w": 0.01}))


def test_grids_and_directions_go_by_the_inputs_names():
    named = pd.Series({"b": 1, "a": 3})
    for build in (
        (lambda v: bc.quadrature.sparse(INPUTS, 3, importance=v).nodes),
        (lambda v: bc.quadrature.tensor(INPUTS, v).nodes),
        (lambda v: bc.fit(INPUTS, X, np.sin(Y), prior=bc.Ridge(v))(X)),
    ):
        assert_array_equal(build(named), build([3, 1]))


def test_a_frame_in_another_unit_is_refused(post):
    assert_array_equal(post(X.rename(columns={"a": "a [m]"})), post(X))
    with pytest.raises(ValueError, match="is in mm, but its law is in m"):
        post(X.rename(columns={"a": "a [mm]"}))


def test_rows_that_were_dropped_apart_are_refused():
    with pytest.raises(ValueError, match="X and y have different rows"):
        bc.fit(INPUTS, X.drop(3), Y.drop(7))


def test_a_list_of_rows_goes_by_their_names(post):
    assert_array_equal(post([row[["b", "a"]] for _, row in X.iterrows()]), post(X))

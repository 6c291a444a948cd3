import numpy as np
from pytest import approx

import bayeschaos as bc
import boundary_value
import turbine
import two_cubics
from simulators import holds


def test_the_turbine_stand_in(capsys):
    nodes, weights = bc.quadrature.tensor(turbine.INPUTS, 30)
    loss = turbine.stand_in_loss(nodes)
    mean = weights @ loss
    for post in turbine.main():
        assert holds(post.mean(), mean)
        assert holds(post.variance(), weights @ (loss - mean) ** 2)
        assert post.mean().std < 0.005
    assert "stand-in" in capsys.readouterr().out


def test_one_costly_run_keeps_the_cubic():
    x = np.linspace(-1, 1, 41)
    fits = two_cubics.main()
    for post in fits.values():
        assert np.corrcoef(post(x), two_cubics.costly(x))[0, 1] > 0.9
    assert holds(fits["the default"].predict(x), two_cubics.costly(x)).all()


def test_the_fin_matches_its_closed_form():
    error, heat = boundary_value.main()
    assert error < 1e-6
    assert heat == approx(3 * np.tanh(3), rel=1e-5)

"""Matplotlib pictures. Each takes `ax`, or makes a figure, and returns the axes."""

from bayeschaos.plot.answers import density, field, main_effect, sobol
from bayeschaos.plot.checks import coverage, interval_width, leave_one_out
from bayeschaos.plot.curves import bands, sobol_along
from bayeschaos.plot.decisions import corner, failure, optimum, pareto
from bayeschaos.plot.slices import levels, surface

__all__ = [
    "bands",
    "corner",
    "coverage",
    "density",
    "failure",
    "field",
    "interval_width",
    "leave_one_out",
    "levels",
    "main_effect",
    "optimum",
    "pareto",
    "sobol",
    "sobol_along",
    "surface",
]

"""Bayesian polynomial chaos: statistics with error bars from a few dozen simulator runs."""

from bayeschaos._core import vector_instructions
from bayeschaos._errors import FailedRunsWarning, NumericalError, RowError
from bayeschaos.checks import Diagnostics, LeaveOneOut
from bayeschaos.estimate import Estimate
from bayeschaos.fitting import fit
from bayeschaos.functions import Draws, Function
from bayeschaos.inputs import Inputs
from bayeschaos.inputs_file import read_inputs
from bayeschaos.laws import Law, LogNormal, LogUniform, Normal, Uniform
from bayeschaos.posterior import Posterior
from bayeschaos.prior import GaussianPrior
from bayeschaos.sobol import GroupIndices, Sobol
from bayeschaos.terms import Terms

__version__ = "0.1.0"

__all__ = [
    "Diagnostics",
    "Draws",
    "Estimate",
    "FailedRunsWarning",
    "Function",
    "GaussianPrior",
    "GroupIndices",
    "Inputs",
    "Law",
    "LeaveOneOut",
    "LogNormal",
    "LogUniform",
    "Normal",
    "NumericalError",
    "Posterior",
    "RowError",
    "Sobol",
    "Terms",
    "Uniform",
    "fit",
    "read_inputs",
    "vector_instructions",
]

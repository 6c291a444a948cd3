"""Bayesian polynomial chaos: statistics with error bars from a few dozen simulator runs."""

from importlib import import_module
from typing import TYPE_CHECKING

from bayeschaos import linear, observe, plot, quadrature
from bayeschaos._core import vector_instructions
from bayeschaos._errors import FailedRunsWarning, NumericalError, RowError
from bayeschaos._io.inputs_file import read_inputs
from bayeschaos._report import views  # noqa: F401  (it registers them)
from bayeschaos.beliefs import Cheaper, Matern, Periodic, PriorMean, Ridge, SquaredExponential
from bayeschaos.calibration import Calibration, calibrate
from bayeschaos.checks import Break, Diagnostics, LeaveOneOut
from bayeschaos.curves import Curves
from bayeschaos.distribution import Curve
from bayeschaos.estimate import Estimate
from bayeschaos.fitting import fit, stack
from bayeschaos.functions import Draw, Draws, Function, Polynomial
from bayeschaos.goals import Exceedance, Maximum, Minimum
from bayeschaos.inputs import Inputs
from bayeschaos.insights import ActiveDirections, CheaperCheck
from bayeschaos.laws import (
    Categorical,
    Discrete,
    Empirical,
    Fixed,
    Integer,
    Law,
    LogNormal,
    LogUniform,
    Normal,
    Truncated,
    Uniform,
)
from bayeschaos.limits import Failure, Limit
from bayeschaos.named_laws import Beta, Exponential, Gamma, Gumbel, Triangular, Weibull
from bayeschaos.optimum import Front, Optimum, Pareto, expected_improvement
from bayeschaos.outputs import Output
from bayeschaos.posterior import Posterior, load
from bayeschaos.prior import GaussianPrior, SparsePrior
from bayeschaos.running.minimize import minimize
from bayeschaos.sobol import GroupIndices, Sobol
from bayeschaos.terms import Terms

# Studies need many modules that a fit does not, so they are imported on first use.
_LATER = {
    "Command": "command",
    "DakotaDriver": "dakota",
    "Study": "study",
    "UMBridge": "bridge",
    "study": "study",
}

if TYPE_CHECKING:
    from bayeschaos.running.bridge import UMBridge
    from bayeschaos.running.command import Command
    from bayeschaos.running.dakota import DakotaDriver
    from bayeschaos.running.study import Study, study
else:

    def __getattr__(name: str) -> object:
        if name not in _LATER:
            raise AttributeError(f"module 'bayeschaos' has no attribute {name!r}")
        return getattr(import_module(f"bayeschaos.running.{_LATER[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_LATER]


__version__ = "0.2.0"

__all__ = [
    "ActiveDirections",
    "Beta",
    "Break",
    "Calibration",
    "Categorical",
    "Cheaper",
    "CheaperCheck",
    "Command",
    "Curve",
    "Curves",
    "DakotaDriver",
    "Diagnostics",
    "Discrete",
    "Draw",
    "Draws",
    "Empirical",
    "Estimate",
    "Exceedance",
    "Exponential",
    "FailedRunsWarning",
    "Failure",
    "Fixed",
    "Front",
    "Function",
    "Gamma",
    "GaussianPrior",
    "GroupIndices",
    "Gumbel",
    "Inputs",
    "Integer",
    "Law",
    "LeaveOneOut",
    "Limit",
    "LogNormal",
    "LogUniform",
    "Matern",
    "Maximum",
    "Minimum",
    "Normal",
    "NumericalError",
    "Optimum",
    "Output",
    "Pareto",
    "Periodic",
    "Polynomial",
    "Posterior",
    "PriorMean",
    "Ridge",
    "RowError",
    "Sobol",
    "SparsePrior",
    "SquaredExponential",
    "Study",
    "Terms",
    "Triangular",
    "Truncated",
    "UMBridge",
    "Uniform",
    "Weibull",
    "calibrate",
    "expected_improvement",
    "fit",
    "linear",
    "load",
    "minimize",
    "observe",
    "plot",
    "quadrature",
    "read_inputs",
    "stack",
    "study",
    "vector_instructions",
]

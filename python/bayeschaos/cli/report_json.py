"""The findings as JSON."""

import json
import math
from dataclasses import asdict
from typing import Any

from bayeschaos._report.findings import Findings


def to_json(findings: Findings, more: dict[str, Any] | None = None) -> str:
    document = {
        "outputs": {output.name: _output(asdict(output)) for output in findings.outputs},
        "aggregated": asdict(findings.aggregated),
        "dependent_inputs": findings.dependent,
        "crash_notes": findings.crashes,
    }
    return json.dumps(_with_nulls(document | (more or {})), indent=2, allow_nan=False)


def _output(found: dict[str, Any]) -> dict[str, Any]:
    sampler = ("draws", "r_hat", "effective_size", "acceptance", "divergences", "converged")
    return {
        **{
            key: found[key]
            for key in ("mean", "variance", "std", "noise", "gradient_error", "cheaper")
        },
        "quantiles": {repr(level): each for level, each in found["quantiles"].items()},
        "std_with_noise": found["std_with_noise"],
        "scatter_share": found["scatter"],
        "scale": found["diagnostics"]["scale"],
        "directions": found["diagnostics"]["directions"],
        "unit": found["unit"],
        **({"position": found["position"][1]} if found["position"] else {}),
        "bounds": found["diagnostics"]["bounds"],
        "breaks": found["diagnostics"]["breaks"],
        "sobol": found["influence"],
        "runs": {
            "used": found["runs"],
            "distinct": found["diagnostics"]["distinct_runs"],
            "with_gradients": found["diagnostics"]["gradients"],
            "at_a_bound": found["diagnostics"]["censored"],
            "failed_rows": found["failed"],
        },
        "leave_one_out": {key: found[key] for key in ("error", "relative_error", "coverage")},
        "sampler": {key: found["diagnostics"][key] for key in sampler},
        "notes": found["notes"],
    }


def _with_nulls(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {key: _with_nulls(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_with_nulls, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value

"""Gives a posterior its summary, its tables, its page and its exported code."""

from pathlib import Path

from numpy.typing import ArrayLike

from bayeschaos import _views
from bayeschaos._arrays import floats
from bayeschaos._frames import bullets, html_table
from bayeschaos._report.answers import answer_of, answer_to
from bayeschaos._report.findings import LEVELS, MOST_OUTPUTS, findings
from bayeschaos._report.summary import grouped_notes, render
from bayeschaos.calibration import Calibration
from bayeschaos.limits import Limits, limits_of
from bayeschaos.optimum import Optimum, Pareto
from bayeschaos.posterior import Posterior


@_views.text.register
def _text(posterior: Posterior) -> str:
    return render(findings(posterior, every_quantile=False))


@_views.html.register
def _html(posterior: Posterior) -> str:
    indices = (
        posterior.sobol().aggregated if len(posterior.outputs) > MOST_OUTPUTS else posterior.sobol()
    )
    notes = bullets(grouped_notes(findings(posterior, levels=()).outputs)[:10])
    tables = html_table(posterior.to_frame())
    tables += html_table(indices.to_frame()) if indices._within_limit else ""
    return f'<div class="tex2jax_ignore mathjax_ignore">{tables}{notes}</div>'


@_views.write_code.register
def _write_code(posterior: Posterior, path: Path) -> None:
    from bayeschaos._export.c_file import write_c  # which only an export needs

    write_c(posterior, path)


@_views.write_page.register
def _write_page(
    posterior: Posterior,
    path: Path,
    limits: Limits,
    quantiles: ArrayLike,
    optimum: Optimum[Posterior] | Pareto[Posterior] | None,
    calibration: Calibration | None,
) -> None:
    from bayeschaos._report.page import write_report  # which only a report needs

    if not isinstance(optimum, Optimum | Pareto | None):
        raise ValueError(
            "optimum= takes the result of `minimum`, `maximum`, `pareto` or `minimize`"
        )
    if not isinstance(calibration, Calibration | None):
        raise ValueError("calibration= takes the result of `calibrate`")
    if optimum and optimum.posterior.inputs.names != posterior.inputs.names:
        raise ValueError("the optimum is of other inputs than this posterior")
    answers = [answer_of(optimum)] if optimum else []
    answers += [answer_to(own, posterior, None)] if (own := limits_of(limits)) else []
    found = findings(posterior, levels=[*LEVELS, *floats(quantiles, "quantiles").ravel().tolist()])
    write_report(posterior, path, found, answers, calibration)

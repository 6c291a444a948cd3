"""Gives a posterior its summary, its tables and its page."""

from pathlib import Path

from bayeschaos import _views
from bayeschaos._frames import bullets, html_table
from bayeschaos._report.findings import findings
from bayeschaos._report.summary import MOST_OUTPUTS, grouped_notes, render
from bayeschaos.posterior import Posterior


@_views.text.register
def _text(posterior: Posterior) -> str:
    return render(findings(posterior))


@_views.html.register
def _html(posterior: Posterior) -> str:
    indices = (
        posterior.sobol().aggregated if len(posterior.outputs) > MOST_OUTPUTS else posterior.sobol()
    )
    notes = bullets(grouped_notes(findings(posterior).outputs)[:10])
    tables = html_table(posterior.to_frame())
    tables += html_table(indices.to_frame()) if indices._within_limit else ""
    return f'<div class="tex2jax_ignore mathjax_ignore">{tables}{notes}</div>'


@_views.write_page.register
def _write_page(posterior: Posterior, path: Path) -> None:
    from bayeschaos._report.page import write_report  # which only a report needs

    write_report(posterior, path)

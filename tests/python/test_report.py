"""The report, in a real browser."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import sync_playwright

import bayeschaos as bc
from bayeschaos._report.numbers import apart, chance, number, of_input
from handing_on import SQUARE, model
from simulators import smooth

NASTY = ["</script><script>alert(1)</script>", "<!-- $\\bad{$ & 温度", '"><img src=x onerror=1>']


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens the report of a result, which must cause no error, dialog or request."""
    page, path, events = browser.new_page(), tmp_path / "report.html", []
    for kind in "console", "pageerror", "dialog":
        page.on(kind, lambda event: events.append(str(event)))
    page.on("request", lambda request: events.append(request.url))

    def open_report(result, **options):
        result.report(path, **options)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert events == [path.as_uri()]


def shown(page, what):
    """Of the outputs that the page has, in their order."""
    rows = page.eval_on_selector_all(
        "[data-outputs]", "all => all.map(each => ({...each.dataset}))"
    )
    numbers, values = (
        np.concatenate([np.array(row[key].split(), float) for row in rows])
        for key in ("outputs", what)
    )
    return values[np.unique(numbers, return_index=True)[1]]


@pytest.mark.parametrize(
    "kind", ["categories", "warped", "random", "v3-curves", "v3-rough", "v3-levels", "v3-laws"]
)
def test_sliders_agree_with_predict(opened, kind):
    post, random = model(kind), np.random.default_rng(0)
    page = opened(post)
    for _ in range(4):
        for slider in page.locator("[type=range]").all():
            slider.fill(str(random.integers(int(slider.get_attribute("max")) + 1)))
        for choice in page.locator("select").all():
            choice.select_option(index=int(random.integers(4)))
        x = [float(page.input_value(f"[data-input='{k}']")) for k in range(len(post.inputs))]
        wanted = post.predict(np.array(x))
        low, high = map(np.ravel, wanted.interval())
        size = np.max(abs(wanted.value))
        assert_allclose(shown(page, "values"), np.ravel(wanted.value), 1e-6, 1e-9 * size)
        assert_allclose(shown(page, "highs") - shown(page, "lows"), high - low, 0.1, 1e-9 * size)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_typed_value_outside_the_law_hides_the_prediction(opened):
    page = opened(model("warped"))
    page.fill("[data-input='0']", "7")
    assert (page.is_visible("#refused"), page.is_visible("output")) == (True, False)
    page.fill("[data-input='0']", "0.123")
    assert_allclose(shown(page, "values"), model("warped")([0.123, 0.5]), 1e-9)


def test_names_stay_text(opened):
    laws = {NASTY[0]: bc.Uniform(-1, 1, unit="</p>"), NASTY[1]: bc.Categorical(NASTY)}
    x = bc.Inputs(laws)._sample(15)
    post = bc.fit(laws, x, {NASTY[2]: smooth(x)})
    page = opened(post, limits=bc.Limit(NASTY[2], upper=1), optimum=post.minimum())
    assert all(name in page.inner_text("body") for name in NASTY)
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert page.locator("option").all_inner_texts() == NASTY


def test_the_first_screen_has_every_answer(opened):
    x = SQUARE.sample(20)
    outputs = {"stress": 200_000 * x[:, 0], "sag": np.sin(99 * x.sum(1)), "mass": 3 + 0 * x[:, 0]}
    post = bc.fit(SQUARE, x, outputs, outputs={"stress": bc.Output(unit="Pa")})
    page = opened(post, limits=bc.Limit("stress", upper=150_000), quantiles=0.99)
    stress, sag, mass = page.locator(".card").all_inner_texts()
    for words in "10,000 to 190,000\u00a0Pa", "25% that it is above 150,000", "check is passed":
        assert words in stress
    assert "do more runs" in sag
    assert "is 3 in every run" in mass
    assert page.locator("nav").bounding_box()["y"] < 720
    assert "99th percentile [Pa]" in page.inner_text("#output-0")
    assert page.locator("#runs td", has_text="stress breaks its limit").count() == 5
    assert page.pdf().startswith(b"%PDF")


def _crashing():
    x = SQUARE.sample(25)
    with pytest.warns(bc.FailedRunsWarning):
        return bc.fit(SQUARE, x, np.where(x[:, 1] > 0.8, np.nan, x.sum(1)))


def _fitted(function, **options):
    x = SQUARE.sample(20)
    return bc.fit(SQUARE, x, function(x), **options)


def _in_space():
    places = SQUARE.sample(60, 1)
    return _fitted(lambda x: np.sin(x @ places.T), positions=places)


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (_crashing, "Where it crashes"),
        (lambda: _fitted(lambda x: np.outer(smooth(x), np.arange(30))), "30 outputs"),
        (_in_space, "Darker is higher"),
        (lambda: model("long_curve"), "The band is a standard deviation"),
        (lambda: model("warped").derive(np.log1p), "There are no sliders"),
        (lambda: model("random").derive(lambda y: y**2), "random scatter"),
        (lambda: _fitted(lambda x: 1e6 + x.sum(1) / 100), "1,000,000.01 ("),
        (lambda: model("under"), "Try other inputs"),
        (lambda: bc.study(lambda x: x.sum(1), SQUARE, 8, goal="maximum"), "The greatest y so far"),
    ],
)
def test_other_results(opened, result, words):
    assert words in opened(result()).inner_text("body")


def test_a_front_and_a_calibration(opened):
    post = _fitted(lambda x: {"u": x.sum(1), "v": (1 - x[:, 0]) ** 2})
    found = bc.calibrate(post, [1, 0.25], noise=0.02, samples=400)
    text = opened(post, optimum=post.pareto(), calibration=found).inner_text("body")
    assert text.index("The best trade-offs") < text.index("What the measurements say")


def test_numbers_are_readable():
    assert [number(x) for x in (123456, -0.00123, 4.5e-7)] == [
        "123,000",
        "\u22120.00123",
        "4.5\u00d710\u207b\u2077",
    ]
    assert apart(101325.26, 0.1) == "101,325.3"
    assert [chance(p) for p in (0.25, 3.2e-5, 0)] == ["25%", "1 in 31,000", "under 1 in a trillion"]
    assert of_input(bc.LogUniform(1e-3, 1e3), 0.00195123456) == "0.0019512"

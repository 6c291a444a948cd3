// Joins the sliders to `predict`, which the package writes above this.
const numbersOf = (text) => text.split(" ").map(Number);

const raised = (_, power) =>
  "\u00d710" + [...power].map((c) => "\u2070\u00b9\u00b2\u00b3\u2074\u2075\u2076\u2077\u2078\u2079"[c] ?? "\u207b").join("");

// To as many digits as tell the ends of the interval apart, and at most six of the spread.
function figures(value, low, high, spread) {
  const size = Math.max(Math.abs(low), Math.abs(high));
  const digits = 2 + Math.floor(Math.log10(size)) - Math.floor(Math.log10(high - low));
  const most = 6 + Math.max(Math.floor(Math.log10(size / spread)), 0);
  const format = new Intl.NumberFormat("en", {
    maximumSignificantDigits: Math.min(Math.max(digits || 3, 3), most, 15),
    notation: size > 1e9 || (size > 0 && size < 1e-4) ? "scientific" : "standard",
    useGrouping: "min2",
  });
  const [middle, first, last] = [value, low, high].map((x) =>
    format.format(x).replace(/E(.*)/, raised).replace("-", "\u2212"),
  );
  return digits > most + 1 ? `${middle} (to these digits)` : `${middle} (${first} to ${last})`;
}

function show(result, found) {
  const outputs = numbersOf(result.dataset.outputs);
  const across = numbersOf(result.dataset.across);
  const [least, most, start, end] = numbersOf(result.dataset.scale);
  const place = (y) => start + (end - start) * Math.min(Math.max((y - least) / (most - least), 0), 1);
  const values = outputs.map((k) => found.y[k]);
  const [lows, highs] = [1, 2].map((side) => outputs.map((k) => found.spread[3 * k + side]));
  const points = (ys) =>
    across.map((x, k) => (outputs.length > 1 ? `${x},${place(ys[k])}` : `${place(ys[0])},${x}`));
  result.querySelector(".band.moving").setAttribute("d", `M${points(lows)} ${points(highs).reverse()}Z`);
  result.querySelector(".line.moving").setAttribute("d", `M${points(values)}`);
  result.querySelector("output")?.replaceChildren(figures(values[0], lows[0], highs[0], most - least));
  Object.assign(result.dataset, { values: values.join(" "), lows: lows.join(" "), highs: highs.join(" ") });
}

function update() {
  const x = [];
  for (const field of document.querySelectorAll("[data-input]")) {
    x[field.dataset.input] = parseFloat(field.value);
  }
  const found = predict(x);
  document.getElementById("refused").hidden = found !== null;
  for (const result of document.querySelectorAll("[data-outputs]")) {
    result.style.visibility = found ? "" : "hidden";
    if (found) show(result, found);
  }
}

document.getElementById("sliders")?.addEventListener("input", ({ target }) => {
  const [field, slider] = target.parentNode.querySelectorAll("input");
  if (slider) {
    const values = numbersOf(slider.dataset.values);
    if (target === slider) field.value = values[slider.value];
    else slider.value = values.filter((value) => value < parseFloat(field.value)).length;
  }
  update();
});
if (document.getElementById("sliders")) update();

// Paper cannot be clicked on.
addEventListener("beforeprint", () => document.querySelector("#runs details")?.setAttribute("open", ""));

"""The error bars of a prediction, in the same small Python as `values.py`. `spreads` gives them."""

from math import asinh, atanh, exp, log, sqrt

from bayeschaos._export.records import (
    Buffer,
    Field,
    Floats,
    Group,
    Kernel,
    Member,
    Nearby,
    Predictor,
    Product,
    Warp,
    Work,
)
from bayeschaos._export.values import (
    along,
    bump,
    clamp,
    curve_slope,
    dot,
    from_middle,
    in_own_units,
    is_open,
    mapped,
    nearest_atom,
    physical,
    piece_near,
    piece_of,
    shape_field,
    spline,
    sum_series,
    tabulate,
    unbounded,
    values,
    warp_curve,
)


def clear(values: Buffer, count: int) -> None:
    for k in range(count):
        values[k] = 0.0


def fitted(warp: Warp, y: float) -> float:
    """The inverse of `unbounded`."""
    if warp.size == 0:
        return y
    ratio = (y - warp.origin) / warp.size
    held = clamp(ratio, warp_curve(warp, warp.least), warp_curve(warp, warp.most))
    z = 0.0
    if warp.kind > 0:
        z = asinh(held) if warp.kind == 1 else atanh(held)
    elif abs(warp.power) < 1e-8:
        z = log(held)
    else:
        z = (exp(warp.power * log(held)) - 1) / warp.power
    z += (ratio - held) / curve_slope(warp, z)
    return z if warp.size > 0 else -z


def warp_slope(warp: Warp, z: float) -> float:
    if warp.size == 0:
        return 1.0
    held = clamp(z if warp.size > 0 else -z, warp.least, warp.most)
    return abs(warp.size) * curve_slope(warp, held)


def product_of(k: Product, left: Floats, right: Floats, first: int, summand: int) -> float:
    """The sum over all terms, by their order. A summand below 0 is a value at a point."""
    blocks = len(k.axes.used)
    none = 1.0
    one = 0.0
    main = 0.0
    more = 0.0
    for block in range(blocks):
        f = 0.0
        for n in range(k.axes.starts[block], k.axes.starts[block + 1]):
            f += k.factor[n] * left[n] * right[first + n]
        c = 1.0 if summand < 0 else k.constants[summand * blocks + block]
        more = more * (c + f) + one * f
        one = one * c + none * f
        main = main * c + none * k.main[block] * f
        none *= c
    return main + k.interaction * more


def product_cross(k: Product, w: Work) -> float:
    """Adds its covariance with each row to `own`, and returns its variance."""
    tabulate(k.axes, w.x, w.t, w.table, w)
    for row in range(len(k.x) // w.inputs):
        for i in range(w.inputs):
            w.row_x[i] = k.x[row * w.inputs + i]
            w.row_t[i] = k.t[row * w.inputs + i]
        tabulate(k.axes, w.row_x, w.row_t, w.row_table, w)
        w.own[row] += product_of(k, w.table, w.row_table, 0, -1)
    for n in range(len(k.weights)):
        summand = k.pairs[2 * n + 1]
        value = product_of(k, w.table, k.table, summand * len(k.factor), summand)
        w.own[k.pairs[2 * n]] += k.weights[n] * value
    return product_of(k, w.table, w.table, 0, -1)


def nearby_cross(k: Nearby, w: Work) -> float:
    """The same, for the local kernel."""
    b = k.bumps
    for row in range(len(k.slopes)):
        i = k.slopes[row]
        if i == -1:
            w.own[row] += k.variance * bump(b, k.places[row], w.t, 1.0)
        elif i >= 0:
            gap = w.t[b.coordinates[i]] - b.centres[k.places[row] * len(b.coordinates) + i]
            fall = k.variance * bump(b, k.places[row], w.t, 4.0)
            w.own[row] += fall * gap * b.rates[i] * b.rates[i]
    for others in k.others:
        sum_series(others, w)
        for n in range(len(k.other_rows)):
            w.own[k.other_rows[n]] += w.sums[n]
    return k.variance


def add_kernel(p: Predictor, k: Kernel, w: Work) -> float:
    """Adds to `cross`, and returns its variance."""
    for gate in k.gates:
        if not is_open(gate, w.t):
            return 0.0
    rows = len(k.by_row)
    clear(w.own, rows)
    variance = 0.0
    for product in k.products:
        variance += product_cross(product, w)
    for nearby in k.nearby:
        variance += nearby_cross(nearby, w)
    for row in range(len(k.open)):
        w.own[row] *= k.open[row]
    if k.category >= 0:
        atoms = p.inputs[k.category].atoms
        count = len(k.amounts) // len(atoms)
        first = count * nearest_atom(atoms, w.x[k.category])
        for j in range(count):
            w.sums[j] = k.amounts[first + j]
        for row in range(rows):
            alike = dot(k.row_amounts, row * count, w.sums, count)
            w.own[row] = (w.own[row] + k.level[row]) * alike
        variance = (variance + 1) * dot(k.amounts, first, w.sums, count)
    for row in range(rows):
        w.cross[k.first + row] += k.loading * k.by_row[row] * w.own[row]
    return k.loading * k.loading * variance


def member_variance(p: Predictor, m: Member, w: Work) -> float:
    """It also fills the means."""
    clear(w.cross, m.rows)
    variance = 0.0
    shift = 0.0
    for f in m.features:
        sum_series(f.series, w)
        count = len(f.std)
        for j in range(count):
            shift += f.loading * f.mean * w.sums[j]
            feature = f.loading * f.std[j] * w.sums[j]
            variance += feature * feature
            w.sums[j] = f.std[j] * feature
        for row in range(len(f.by_row)):
            w.cross[f.first + row] += f.by_row[row] * dot(f.at_rows, row * count, w.sums, count)
    for kernel in m.kernels:
        variance += add_kernel(p, kernel, w)
    for k in range(m.map.columns):
        w.means[k] = shift + dot(m.weights, k * m.rows, w.cross, m.rows)
    for mean in m.means:
        sum_series(mean, w)
        for k in range(m.map.columns):
            w.means[k] = w.sums[k]
    explained = 0.0
    for row in range(m.rows if len(m.factor) > 0 else 0):
        first = row * (row + 1) // 2
        w.cross[row] = (w.cross[row] - dot(m.factor, first, w.cross, row)) / m.factor[first + row]
        explained += w.cross[row] * w.cross[row]
    variance = max(variance - explained, 0.0) + m.floor * variance
    for errors in m.errors:
        sum_series(errors, w)
        variance += dot(w.sums, 0, w.sums, errors.columns)
    return variance + m.rest


def put_spread(
    p: Predictor, warp: Warp, z: float, std: float, uneven: float, lean: float, out: Buffer, k: int
) -> None:
    """Of a value that is normal on a warp's scale, and 1 + lean times as wide above."""
    place = min(uneven / 0.05, len(p.reaches) - 1.001)
    step = int(place)
    reach = std * (p.reaches[step] + (place - step) * (p.reaches[step + 1] - p.reaches[step]))
    centre = physical(warp, z)
    if warp.identity or warp.periodic:
        out[3 * k] = std
        out[3 * k + 1] = centre + (lean - 1) * reach
        out[3 * k + 2] = centre + (lean + 1) * reach
        return
    unit = abs(warp.size) if warp.size != 0 else max(std, 1e-300)
    squares = 0.0
    for n in range(len(p.nodes)):
        gap = (physical(warp, z + (p.nodes[n] + lean * abs(p.nodes[n])) * std) - centre) / unit
        squares += p.weights[n] * gap * gap
    out[3 * k] = unit * sqrt(squares)
    out[3 * k + 1] = physical(warp, z + (lean - 1) * reach)
    out[3 * k + 2] = physical(warp, z + (lean + 1) * reach)


def add_moments(p: Predictor, g: Group, m: Member, share: float, w: Work) -> None:
    variance = member_variance(p, m, w)
    for k in range(len(g.latents)):
        z = w.z[g.latents[k]]
        central = g.map.warps[k % len(g.map.warps)]
        slope = 1.0
        if m.rewarped and central.size != 0:
            warp = m.map.warps[k % len(m.map.warps)]
            theirs = fitted(warp, unbounded(central, z))
            slope = warp_slope(warp, theirs) / warp_slope(central, z)
            z = theirs
        gap = (mapped(m.map, k, w.means) - z) * slope / g.units[k]
        own = slope * slope * variance * m.scales[k]
        w.moments[3 * k] += share * m.gap_share * gap * gap
        w.moments[3 * k + 1] += share * m.variance_share * own
        w.moments[3 * k + 2] += share * m.std_share * sqrt(own)


def beyond(value: float, lowest: float, highest: float) -> float:
    return min(max(max(value - highest, lowest - value) * 20 / (highest - lowest), 0.0), 1.0)


def group_spreads(p: Predictor, g: Group, w: Work) -> None:
    """Fills the spreads and the unevenness of its latent functions, from the mixture's moments."""
    clear(w.moments, 3 * len(g.latents))
    share = 1.0
    if g.members[0].shortlisted:
        for m in g.members:
            if m.shortlisted:
                add_moments(p, g, m, 1.0, w)
        size = log(w.moments[3 * g.watched] + w.moments[3 * g.watched + 1] + 1e-300)
        share = beyond(w.z[g.latents[g.watched]], g.matched[0], g.matched[1])
        share = max(share, beyond(size, g.matched[2], g.matched[3]))
    if share > 0:
        for k in range(3 * len(g.latents)):
            w.moments[k] *= 1 - share
        for m in g.members:
            if not m.shortlisted:
                add_moments(p, g, m, share, w)
    for k in range(len(g.latents)):
        latent = g.latents[k]
        whole = w.moments[3 * k] + w.moments[3 * k + 1]
        even = w.moments[3 * k] + g.evenness * w.moments[3 * k + 2] * w.moments[3 * k + 2]
        uneven = sqrt(abs(log(min((even + 1e-300) / (whole + 1e-300), 1.0))))
        w.unevenness[latent] = uneven
        warp = g.map.warps[k % len(g.map.warps)]
        std = g.units[k] * sqrt(whole)
        put_spread(p, warp, w.z[latent], std, uneven, 0.0, w.latent_spread, latent)


def timing_steps(f: Field, w: Work) -> None:
    """Fills the steps: the variance of each output's place along the curve."""
    count = len(f.knots)
    clear(w.steps, len(f.outputs))
    for j in range(f.timings):
        w.moves[0] = 0.0
        for i in range(count - 1):
            pace = f.paces[i * (f.timings - 1) + j - 1] if j > 0 else 0.0
            w.moves[i + 1] = w.moves[i] + (w.knots[i + 1] - w.knots[i]) * pace
        from_middle(w.moves, count, 0.0 if j > 0 else 1.0)
        for k in range(len(f.outputs)):
            i = piece_of(w.knots, count, f.positions[k])
            rate = (f.knots[i + 1] - f.knots[i]) / (w.knots[i + 1] - w.knots[i])
            step = rate * along(w.knots, w.moves, i, f.positions[k])
            step *= w.latent_spread[3 * (f.first + j)]
            w.steps[k] += step * step


def field_spreads(p: Predictor, f: Field, w: Work) -> None:
    """A spread is read off 1.96 standard deviations out, where a 95% interval ends."""
    shape_field(f, w)
    width = 1 + f.scores
    for node in range(len(f.shapes) // width):
        variance = f.blur[node] * f.blur[node] if f.timings > 0 else 0.0
        for j in range(f.scores):
            error = f.errors[node * width + 1 + j] * w.latent_spread[3 * (f.first + f.timings + j)]
            variance += error * error
        w.variances[node] = variance
    if f.timings > 0:
        timing_steps(f, w)
    uneven = 0.0
    for j in range(f.leading):
        uneven += w.unevenness[f.first + j] / f.leading
    for k in range(len(f.outputs)):
        value = 0.0
        variance = 0.0
        least = 0.0
        most = 0.0
        if f.timings == 0:
            value = w.curve[k]
            variance = w.variances[k]
        else:
            knot = piece_of(w.knots, len(f.knots), f.positions[k])
            place = along(w.knots, f.knots, knot, f.positions[k])
            node = piece_of(f.nodes, len(f.nodes), place)
            value = spline(f.nodes, w.curve, node, place)
            for side in range(-2, 3):
                moved = place + 0.98 * side * sqrt(w.steps[k])
                node = piece_near(f.nodes, len(f.nodes), moved, node)
                change = (spline(f.nodes, w.curve, node, moved) - value) / 1.96
                least = min(least, change)
                most = max(most, change)
                if side * side == 1:
                    variance += spline(f.nodes, w.variances, node, moved) / 2
        variance = max(variance, 0.0)
        y = w.y[f.outputs[k]]
        below = (y - in_own_units(f, k, value - 1.96 * sqrt(least * least + variance))) / 1.96
        above = (in_own_units(f, k, value + 1.96 * sqrt(most * most + variance)) - y) / 1.96
        below = sqrt(below * below + f.rest[k] * f.rest[k])
        above = sqrt(above * above + f.rest[k] * f.rest[k])
        lean = (above - below) / max(above + below, 1e-300)
        warp = f.warps[k % len(f.warps)]
        put_spread(p, warp, y, (above + below) / 2, uneven, lean, w.spread, f.outputs[k])


def spreads(p: Predictor, w: Work) -> None:
    """Fills y and the spread."""
    values(p, w)
    for group in p.groups:
        group_spreads(p, group, w)
    for k in range(len(p.passed) // 2):
        for j in range(3):
            w.spread[3 * p.passed[2 * k] + j] = w.latent_spread[3 * p.passed[2 * k + 1] + j]
    for f in p.fields:
        field_spreads(p, f, w)

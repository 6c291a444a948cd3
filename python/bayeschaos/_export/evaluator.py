"""Predictions from a description: the one source of the exported C and of the report's script.

It keeps to the little Python that `translate` knows: numbers, records, loops and calls, with all
memory in a Work. The entry points are `admits`, `values` and `spreads`.
"""

from math import asinh, atanh, cosh, exp, floor, log, log1p, sinh, sqrt, tanh

from bayeschaos._export.records import (
    Axes,
    Buffer,
    Bumps,
    Combination,
    Field,
    Floats,
    Gate,
    Group,
    Kernel,
    Map,
    Member,
    Nearby,
    Predictor,
    Product,
    Series,
    Stretch,
    Warp,
    Work,
)


def clamp(x: float, low: float, high: float) -> float:
    return min(max(x, low), high)


def dot(table: Floats, first: int, values: Floats, count: int) -> float:
    """In two sums, which do not wait for each other."""
    even = table[first + count - 1] * values[count - 1] if count % 2 == 1 else 0.0
    odd = 0.0
    for k in range(count // 2):
        even += table[first + 2 * k] * values[2 * k]
        odd += table[first + 2 * k + 1] * values[2 * k + 1]
    return even + odd


def clear(values: Buffer, count: int) -> None:
    for k in range(count):
        values[k] = 0.0


def piece_of(edges: Floats, count: int, x: float) -> int:
    """The piece between rising edges that holds x, or the first or last."""
    low = 0
    high = count - 2
    while low < high:
        middle = (low + high + 1) // 2
        if x >= edges[middle]:
            low = middle
        else:
            high = middle - 1
    return low


def piece_near(edges: Floats, count: int, x: float, start: int) -> int:
    """The same, from a piece that is close."""
    piece = start
    while piece + 2 < count and x > edges[piece + 1]:
        piece += 1
    while piece > 0 and x < edges[piece]:
        piece -= 1
    return piece


def nearest_atom(atoms: Floats, x: float) -> int:
    k = piece_of(atoms, len(atoms), x)
    return k + 1 if k + 1 < len(atoms) and atoms[k + 1] - x < x - atoms[k] else k


def admits(p: Predictor, w: Work) -> int:
    """Whether every input has a value that its law could take."""
    for i in range(w.inputs):
        law = p.inputs[i]
        x = w.x[i]
        if not (x >= law.lowest and x <= law.highest):
            return 0
        if len(law.atoms) > 0:
            gap = x - law.atoms[nearest_atom(law.atoms, x)]
            if abs(gap) > 1e-12 * (1 + abs(x)):
                return 0
    return 1


def standardised(s: Stretch, x: float) -> float:
    if s.order == 0:
        return ((log(x) if s.logarithm else x) - s.centre) * s.rate
    k = piece_of(s.edges, len(s.edges), x)
    u = 2 * (x - s.edges[k]) / (s.edges[k + 1] - s.edges[k]) - 1
    if s.order > 2:
        u = clamp(u, -1.0, 1.0)
    now = 0.0
    before = 0.0
    for n in range(1, s.order):
        after = s.series[(k + 1) * s.order - n] + 2 * u * now - before
        before = now
        now = after
    return s.series[k * s.order] + u * now - before


def is_open(gate: Gate, t: Floats) -> int:
    count = len(gate.weights)
    total = gate.offset + dot(gate.weights, 0, t, count)
    for i in range(len(gate.curvature) // count):
        total += t[i] * dot(gate.curvature, i * count, t, count)
    return 1 if total > 0 else 0


def combined(c: Combination, x: Floats, t: Floats) -> float:
    total = 0.0
    if len(c.gates) > 0:
        total = 1.0 if is_open(c.gates[0], t) else 0.0
    elif c.standard:
        total = dot(c.weights, 0, t, len(c.weights))
    else:
        total = dot(c.weights, 0, x, len(c.weights))
    u = standardised(c.stretch, clamp(total, c.lowest, c.highest))
    return c.gain * tanh(c.bend * u) if c.bend > 0 else u


def tabulate(axes: Axes, x: Floats, t: Floats, table: Buffer, w: Work) -> None:
    """Fills the coordinates, and the table of their polynomials."""
    for i in range(w.inputs):
        w.coordinates[i] = t[i]
    for k in range(len(axes.combinations)):
        w.coordinates[w.inputs + k] = combined(axes.combinations[k], x, t)
    for block in range(len(axes.used)):
        u = w.coordinates[axes.used[block]]
        before = 0.0
        now = 1.0
        for n in range(axes.starts[block], axes.starts[block + 1]):
            after = ((u - axes.steps[3 * n]) * now - before) * axes.steps[3 * n + 2]
            before = axes.steps[3 * n + 1] * now
            now = after
            table[n] = now


def bump(bumps: Bumps, k: int, u: Floats, sharpening: float) -> float:
    """With a sharpening of 4, it is -2 times the derivative in the squared distance."""
    count = len(bumps.coordinates)
    squares = 0.0
    for i in range(count):
        gap = (u[bumps.coordinates[i]] - bumps.centres[k * count + i]) * bumps.rates[i]
        squares += gap * gap
    wide = exp(-0.5 * min(squares, 80.0))
    middle = max(wide * wide * (wide * wide), 1e-18)
    narrow = middle * middle * (middle * middle)
    finer = bumps.weights[1] * middle + sharpening * bumps.weights[2] * narrow
    return bumps.weights[0] * wide + sharpening * finer


def sum_series(s: Series, w: Work) -> None:
    """Fills the sums."""
    tabulate(s.axes, w.x, w.t, w.table, w)
    n = 0
    for j in range(len(s.ends)):
        term = 1.0
        while n < s.ends[j]:
            term *= w.table[s.factors[n]]
            n += 1
        w.design[j] = term
    n = len(s.ends)
    for bumps in s.bumps:
        for k in range(bumps.size):
            w.design[n + k] = bump(bumps, k, w.coordinates, 1.0)
        n += bumps.size
    for k in range(s.columns):
        if len(s.coefficients) > 0:
            w.sums[k] = dot(s.coefficients, k * s.size, w.design, s.size)
        else:
            w.sums[k] = w.design[k]


def warp_curve(warp: Warp, z: float) -> float:
    if warp.kind == 0:
        return exp(z if warp.power == 0 else log1p(warp.power * z) / warp.power)
    return sinh(z) if warp.kind == 1 else tanh(z)


def curve_slope(warp: Warp, z: float) -> float:
    if warp.kind == 0:
        return warp_curve(warp, z) / (1 + warp.power * z)
    return cosh(z) if warp.kind == 1 else 1 / (cosh(z) * cosh(z))


def unbounded(warp: Warp, z: float) -> float:
    """From the fitted scale to the output's, with no regard to its bounds."""
    if warp.size == 0:
        return z
    own = z if warp.size > 0 else -z
    held = clamp(own, warp.least, warp.most)
    beyond = 0.0 if own == held else (own - held) * curve_slope(warp, held)
    return warp.origin + warp.size * (warp_curve(warp, held) + beyond)


def physical(warp: Warp, z: float) -> float:
    y = unbounded(warp, z)
    if warp.periodic:
        period = warp.highest - warp.lowest
        y -= period * floor((y - warp.lowest) / period)
    return clamp(y, warp.lowest, warp.highest)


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


def mapped(m: Map, k: int, columns: Floats) -> float:
    return m.offsets[k] + dot(m.loadings, k * m.columns, columns, m.columns)


def spline(nodes: Floats, y: Floats, i: int, s: float) -> float:
    """On piece i, a cubic that does not overshoot at a step. It is level beyond the ends."""
    if len(nodes) == 1:
        return y[0]
    width = nodes[i + 1] - nodes[i]
    u = clamp((s - nodes[i]) / width, 0.0, 1.0)
    chord = (y[i + 1] - y[i]) / width
    left = 0.0
    right = 0.0
    if i > 0:
        before = nodes[i] - nodes[i - 1]
        left = ((y[i] - y[i - 1]) / before - chord) * (width / (before + width))
    if i + 2 < len(nodes):
        after = nodes[i + 2] - nodes[i + 1]
        right = ((y[i + 2] - y[i + 1]) / after - chord) * (width / (width + after))
    room = 2 * min(abs(left), abs(right)) if left * right < 0 else 0.0
    if i == 0:
        left = -right
    if i + 2 == len(nodes):
        right = -left
    low = min(-chord, 2 * chord) - room
    high = max(-chord, 2 * chord) + room
    bulge = clamp(left, low, high) * (1 - u) - clamp(right, low, high) * u
    return y[i] + u * width * (chord + (1 - u) * bulge)


def along(starts: Floats, ends: Floats, i: int, x: float) -> float:
    """On piece i of the broken line from `starts` to `ends`."""
    rate = (ends[i + 1] - ends[i]) / max(starts[i + 1] - starts[i], 1e-300)
    return ends[i] + rate * (x - starts[i])


def from_middle(sums: Buffer, count: int, middle: float) -> None:
    shift = middle - sums[count // 2]
    for i in range(count):
        sums[i] += shift


def shape_field(f: Field, w: Work) -> None:
    """Fills the curve, and the knots of its timing."""
    width = 1 + f.scores
    for node in range(len(f.shapes) // width):
        total = f.shapes[node * width]
        for j in range(f.scores):
            total += f.shapes[node * width + 1 + j] * w.latent[f.first + f.timings + j]
        w.curve[node] = total
    if f.timings == 0:
        return
    w.knots[0] = 0.0
    for i in range(len(f.knots) - 1):
        pace = 0.0
        for j in range(1, f.timings):
            pace += f.paces[i * (f.timings - 1) + j - 1] * w.latent[f.first + j]
        w.knots[i + 1] = w.knots[i] + (f.knots[i + 1] - f.knots[i]) * exp(clamp(pace, -7.0, 7.0))
    from_middle(w.knots, len(f.knots), w.latent[f.first])


def in_own_units(f: Field, k: int, value: float) -> float:
    return clamp(exp(min(value, 345.0)) if f.logarithm else value, f.lowest[k], f.highest[k])


def values(p: Predictor, w: Work) -> None:
    """Fills y with the prediction at x."""
    for i in range(w.inputs):
        w.t[i] = standardised(p.inputs[i].stretch, w.x[i])
    for group in p.groups:
        sum_series(group.mean, w)
        for k in range(len(group.latents)):
            z = mapped(group.map, k, w.sums)
            w.z[group.latents[k]] = z
            w.latent[group.latents[k]] = physical(group.map.warps[k % len(group.map.warps)], z)
    for k in range(len(p.passed) // 2):
        w.y[p.passed[2 * k]] = w.latent[p.passed[2 * k + 1]]
    for f in p.fields:
        shape_field(f, w)
        knot = 0
        node = 0
        for k in range(len(f.outputs)):
            if f.timings == 0:
                w.y[f.outputs[k]] = in_own_units(f, k, w.curve[k])
            else:
                knot = piece_near(w.knots, len(f.knots), f.positions[k], knot)
                place = along(w.knots, f.knots, knot, f.positions[k])
                node = piece_near(f.nodes, len(f.nodes), place, node)
                w.y[f.outputs[k]] = in_own_units(f, k, spline(f.nodes, w.curve, node, place))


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


def group_spreads(p: Predictor, g: Group, w: Work) -> None:
    """Fills the spreads and the unevenness of its latent functions, from the mixture's moments."""
    clear(w.moments, 3 * len(g.latents))
    for m in g.members:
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
            w.moments[3 * k] += m.gap_share * gap * gap
            w.moments[3 * k + 1] += m.variance_share * own
            w.moments[3 * k + 2] += m.std_share * sqrt(own)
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

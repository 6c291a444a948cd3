"""Predictions from a description: the one source of the exported C and of the report's script.

It keeps to the little Python that `translate` knows: numbers, records, loops and calls, with all
memory in a Work. The entry points are `admits` and `values`; `spreads.py` adds the error bars.
"""

from math import cosh, exp, floor, log, log1p, sinh, tanh

from bayeschaos._export.records import (
    Axes,
    Buffer,
    Bumps,
    Combination,
    Field,
    Floats,
    Gate,
    Map,
    Predictor,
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

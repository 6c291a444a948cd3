"""The description of a predictor: all that the evaluator, in `values` and `spreads`, needs.

A table is kept row after row. A list of at most one record stands for a part that may be absent.
"""

from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass

Floats = Sequence[float]
Ints = Sequence[int]
Buffer = MutableSequence[float]


@dataclass
class Stretch:
    """From a value to its standard variable: a line in it or its logarithm, or else a table."""

    logarithm: int = 0
    centre: float = 0
    rate: float = 1
    order: int = 0  # of the table; 0 if there is none
    edges: Floats = ()
    series: Floats = ()  # (pieces, order) Chebyshev coefficients


@dataclass
class Input:
    stretch: Stretch
    lowest: float
    highest: float
    atoms: Floats  # if nothing between them is admitted


@dataclass
class Gate:
    """Open where offset + weights' t + t' curvature t > 0."""

    offset: float
    weights: Floats
    curvature: Floats


@dataclass
class Combination:
    """A weighted sum of the inputs or of their standard variables, or else a gate's 0 or 1."""

    stretch: Stretch
    weights: Floats
    standard: int
    lowest: float
    highest: float
    bend: float
    gain: float
    gates: Sequence[Gate] = ()


@dataclass
class Axes:
    """A table of polynomials, in blocks. The coordinates are the inputs, then the combinations."""

    combinations: Sequence[Combination]
    used: Ints  # (blocks) each one's coordinate
    starts: Ints  # (blocks + 1)
    steps: Floats  # (polynomials, 3) a, b and 1 / b of the recurrence


@dataclass
class Bumps:
    size: int
    coordinates: Ints
    centres: Floats  # (size, coordinates)
    rates: Floats  # one over the lengths
    weights: Floats  # of its three widths


@dataclass
class Series:
    """Weighted sums of some functions: products of polynomials, and then bumps."""

    axes: Axes
    factors: Ints  # places in the table, term after term
    ends: Ints  # (terms) among those
    bumps: Sequence[Bumps]
    size: int
    columns: int
    coefficients: Floats  # (columns, size); empty if each column is one function


@dataclass
class Warp:
    """As in bayeschaos/warp.hpp, with its straight ends `least` and `most` on the fitted scale."""

    kind: int
    origin: float
    size: float
    power: float
    least: float
    most: float
    lowest: float
    highest: float
    periodic: int
    identity: int


@dataclass
class Map:
    """From a group's columns to its latent functions."""

    columns: int
    loadings: Floats  # (latents, columns)
    offsets: Floats
    warps: Sequence[Warp]  # one for each, or one for all


@dataclass
class Product:
    """The chaos kernel between a point and some rows, which are sums of summands."""

    axes: Axes
    factor: Floats
    main: Floats
    interaction: float
    summands: int
    x: Floats = ()  # if the rows are values, their points
    t: Floats = ()
    table: Floats = ()  # otherwise (summands, polynomials) what each makes of the polynomials,
    constants: Floats = ()  # (summands, blocks) and of a constant
    pairs: Ints = ()  # a row and a summand,
    weights: Floats = ()  # and its weight there


@dataclass
class Nearby:
    """The local kernel between a point and some rows."""

    variance: float
    bumps: Bumps
    places: Ints  # (rows) among the bumps
    slopes: Ints  # (rows) the coordinate of a derivative; -1 for a value, and -2 for neither
    other_rows: Ints
    others: Sequence[Series] = ()  # with a column for each of those


@dataclass
class Kernel:
    loading: float
    first: int  # its first row
    by_row: Floats
    products: Sequence[Product] = ()
    nearby: Sequence[Nearby] = ()
    gates: Sequence[Gate] = ()
    open: Floats = ()  # (rows) 1 in the gates' regime
    category: int = -1  # the input whose categories take amounts of it
    amounts: Floats = ()  # (categories, functions)
    row_amounts: Floats = ()  # (rows, functions)
    level: Floats = ()  # (rows) what each makes of a constant


@dataclass
class Features:
    """Functions with independent normal weights."""

    series: Series
    std: Floats
    mean: float
    loading: float
    first: int
    by_row: Floats
    at_rows: Floats  # (rows, functions)


@dataclass
class Member:
    """One Gaussian of a mixture: a prior and the rows that it saw, or its mean and its errors."""

    map: Map
    rewarped: int  # whether its warps are not the group's
    scales: Floats  # (latents) of its variance
    rest: float
    rows: int = 0
    kernels: Sequence[Kernel] = ()
    features: Sequence[Features] = ()
    weights: Floats = ()  # (columns, rows)
    factor: Floats = ()  # the lower triangle of the rows' Cholesky factor
    floor: float = 0
    means: Sequence[Series] = ()
    errors: Sequence[Series] = ()
    # Its parts in the mixture's squared gap from the predictor, variance and standard deviation.
    gap_share: float = 0
    variance_share: float = 0
    std_share: float = 0
    shortlisted: int = 0  # whether those are its parts in the shortlist, or beyond where that holds


@dataclass
class Group:
    latents: Ints
    mean: Series
    map: Map
    units: Floats
    evenness: float  # E[s]^2 / E[s^2] for the overall scale s
    watched: int  # the latent function by which the shortlist is seen to hold
    matched: Floats  # the range of its values, and of its log variances, where it does
    members: Sequence[Member] = ()


@dataclass
class Field:
    """As in the core's mixing/field.hpp. It is aligned if it has timings."""

    outputs: Ints
    first: int
    timings: int
    scores: int
    leading: int  # the latent functions whose unevenness it takes
    logarithm: int
    shapes: Floats  # (nodes, 1 + scores)
    errors: Floats  # likewise, for independent errors in the scores
    rest: Floats
    lowest: Floats
    highest: Floats
    warps: Sequence[Warp]
    positions: Floats = ()
    nodes: Floats = ()
    blur: Floats = ()
    knots: Floats = ()
    paces: Floats = ()  # (knots - 1, timings - 1)


@dataclass
class Predictor:
    inputs: Sequence[Input]
    outputs: int
    latents: int
    groups: Sequence[Group]
    passed: Ints  # an output, and the latent function that it is
    fields: Sequence[Field]
    reaches: Floats  # of a 95% interval, for each 0.05 of unevenness
    nodes: Floats  # a Gauss rule of the normal law
    weights: Floats


@dataclass
class Work:
    """The evaluator's memory. Its caller fills `x`, and reads `y` and `spread`."""

    inputs: int
    x: Buffer
    y: Buffer
    spread: Buffer  # (outputs, 3) the standard deviation, and the ends of the 95% interval
    t: Buffer
    row_x: Buffer
    row_t: Buffer
    coordinates: Buffer
    table: Buffer
    row_table: Buffer
    design: Buffer
    sums: Buffer
    z: Buffer
    latent: Buffer
    latent_spread: Buffer
    unevenness: Buffer
    moments: Buffer
    means: Buffer
    cross: Buffer
    own: Buffer
    curve: Buffer
    variances: Buffer
    knots: Buffer
    moves: Buffer
    steps: Buffer

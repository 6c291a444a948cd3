"""Test functions: ten standard ones, and twelve of our own, half of them kept out of all tuning."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import bayeschaos as bc
from common import BOREHOLE, Array, borehole, ishigami


@dataclass(frozen=True)
class Case:
    function: Callable[[Array], Array]
    laws: list[bc.Law]
    budgets: tuple[int, int]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def inputs(self) -> bc.Inputs:
        return bc.Inputs({f"x{k}": law for k, law in enumerate(self.laws)})

    def __call__(self, x: Array) -> Array:
        return self.function(x)


def uniform(*bounds: tuple[float, float]) -> list[bc.Law]:
    return [bc.Uniform(*ends) for ends in bounds]


def normal(*moments: tuple[float, float]) -> list[bc.Law]:
    return [bc.Normal(*pair) for pair in moments]


def log_normal(*means_and_ratios: tuple[float, float]) -> list[bc.Law]:
    return [bc.LogNormal(mean=mean, std=mean * ratio) for mean, ratio in means_and_ratios]


def wing_weight(x: Array) -> Array:
    area, fuel, aspect, sweep, pressure, taper, thickness, load, gross, paint = x.T
    secant = 1 / np.cos(np.radians(sweep))
    powers = [
        (area, 0.758),
        (fuel, 0.0035),
        (aspect * secant**2, 0.6),
        (pressure, 0.006),
        (taper, 0.04),
        (100 * thickness * secant, -0.3),
        (load * gross, 0.49),
    ]
    return 0.036 * np.prod([base**power for base, power in powers], axis=0) + area * paint


def piston(x: Array) -> Array:
    mass, area, volume, spring, pressure, ambient, gas = x.T
    push = pressure * area + 19.62 * mass - spring * volume / area
    work = pressure * volume * ambient / gas
    swept = area * (np.sqrt(push**2 + 4 * spring * work) - push) / (2 * spring)
    return 2 * np.pi * np.sqrt(mass / (spring + work * (area / swept) ** 2))


def otl_circuit(x: Array) -> Array:
    base1, base2, feedback, collector1, collector2, gain = x.T
    share = 1 / (1 + feedback / (gain * (collector2 + 9)))
    divider = 12 * base2 / (base1 + base2)
    return share * (divider + 0.74 + 0.74 * feedback / collector1) + 11.35 * (1 - share)


def friedman(x: Array) -> Array:
    return 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + x[:, 3:5] @ [10, 5]


def sobol_g(x: Array) -> Array:
    a = np.array([0, 1, 4.5, 9, 99, 99])
    return ((abs(4 * x - 2) + a) / (1 + a)).prod(axis=1)


def cantilever(x: Array) -> Array:
    modulus, inertia, force, length, load = x.T
    return length**3 * (force / 3 + load * length / 8) / modulus / inertia


def oscillator(x: Array) -> Array:
    mass, stiffness, yielding, force, time = x[:, 0], x[:, 1] + x[:, 2], *x[:, 3:].T
    return 3 * yielding - abs(2 * force / stiffness * np.sin(np.sqrt(stiffness / mass) * time / 2))


def welch(x: Array) -> Array:
    slopes = (
        np.array([0, 5, 8, 0, 100, -3, 3, 0, -9, -1, -7, 0, 0, -4, 6, 0, -1, -3, -500, 0]) / 100
    )
    bends = 5 * x[:, 11] / (1 + x[:, 0]) + 5 * (x[:, 3] - x[:, 19]) ** 2 + x[:, 12] ** 2 / 4
    return x @ slopes + bends + 40 * x[:, 18] ** 3


STANDARD = [
    Case(ishigami, uniform((-np.pi, np.pi)) * 3, (40, 100)),
    Case(borehole, uniform(*BOREHOLE.values()), (30, 100)),
    Case(
        wing_weight,
        uniform((150, 200), (220, 300), (6, 10), (-10, 10), (16, 45))
        + uniform((0.5, 1), (0.08, 0.18), (2.5, 6), (1700, 2500), (0.025, 0.08)),
        (30, 100),
    ),
    Case(
        piston,
        uniform((30, 60), (0.005, 0.02), (0.002, 0.01), (1e3, 5e3))
        + uniform((9e4, 11e4), (290, 296), (340, 360)),
        (30, 100),
    ),
    Case(
        otl_circuit,
        uniform((50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300)),
        (30, 100),
    ),
    Case(friedman, uniform((0, 1)) * 10, (40, 100)),
    Case(sobol_g, uniform((0, 1)) * 6, (40, 100)),
    Case(
        cantilever,
        log_normal((2e11, 0.1), (8e-6, 0.15), (1e3, 0.3))
        + normal((2, 0.05))
        + log_normal((500, 0.25)),
        (25, 80),
    ),
    Case(
        oscillator,
        normal((1, 0.05), (1, 0.1), (0.1, 0.01), (0.5, 0.05), (1, 0.2), (1, 0.2)),
        (30, 100),
    ),
    Case(welch, uniform((-0.5, 0.5)) * 20, (60, 150)),
]


def jitter(x: Array) -> Array:
    """Like noise of variance 1, as a loose convergence tolerance gives, but repeatable."""
    return np.sqrt(2) * np.sin(1e4 * x @ np.sqrt(np.arange(2, x.shape[1] + 2)))


def march(slope: Callable[[Array], Array], state: Array, duration: float) -> Array:
    """By the classical Runge-Kutta method."""
    step = duration / 40
    for _ in range(40):
        k1 = slope(state)
        k2 = slope(state + step / 2 * k1)
        k3 = slope(state + step / 2 * k2)
        state = state + step / 6 * (k1 + 2 * k2 + 2 * k3 + slope(state + step * k3))
    return state


def product(x: Array) -> Array:
    return (1 + np.sin(2 * x) / np.arange(1.5, 7.5)).prod(axis=1)


def peak(x: Array) -> Array:
    return 1 / (1 + ((x - [0.2, -0.3, 0, 0.4]) ** 2) @ [4, 3, 1, 0.5])


def prey(x: Array) -> Array:
    """Lotka and Volterra's, at a fixed time."""
    birth, hunt, death, feed = x.T[:4]

    def slope(s: Array) -> Array:
        return np.array([s[0] * (birth - hunt * s[1]), s[1] * (feed * s[0] - death)])

    return march(slope, x.T[4:], 3)[0]


def rotated_wave(x: Array) -> Array:
    u = x @ np.cos(np.arange(10) * 1.7) / 2
    return np.sin(1.5 * u) + 0.3 * u


def step(x: Array) -> Array:
    return (x[:, 0] + 0.6 * x[:, 1] > 0.3) + 0.5 * x[:, 2] + 0.2 * x[:, 3] ** 2


def noisy_bowl(x: Array) -> Array:
    return x[:, 0] + (x[:, 1] - x[:, 2]) ** 2 / 2 + 0.2 * np.exp(x[:, 3]) + 0.05 * jitter(x)


TUNING = [
    Case(product, uniform((-1, 1)) * 6, (30, 90)),
    Case(peak, uniform((-1, 1)) * 4, (30, 90)),
    Case(prey, uniform((0.8, 1.2)) * 4 + uniform((1.5, 2.5), (0.5, 1)), (30, 90)),
    Case(rotated_wave, uniform((-1, 1)) * 10, (40, 100)),
    Case(step, uniform((-1, 1)) * 4, (30, 90)),
    Case(noisy_bowl, uniform((-1, 1)) * 6, (30, 90)),
]


def pipe_loss(x: Array) -> Array:
    """Darcy and Weisbach's, with Haaland's friction factor and a fitting."""
    flow, diameter, length, roughness, viscosity, fitting = x.T
    speed = 4 * flow / (np.pi * diameter**2)
    inner = (roughness / diameter / 3.7) ** 1.11 + 6.9 * viscosity / (speed * diameter)
    return (length / diameter / (1.8 * np.log10(inner)) ** 2 + fitting) * speed**2 / 19.62


def two_peaks(x: Array) -> Array:
    near, far = ((x - centre) ** 2 @ [3, 2, 1] for centre in ([0.4, 0.3, 0], [-0.5, -0.4, 0.3]))
    return np.exp(-near) - 0.6 * np.exp(-far)


def infected(x: Array) -> Array:
    """The share of a population, ten days into an epidemic."""
    contact, recovery, waning, first, immune = x.T

    def slope(s: Array) -> Array:
        cases = contact * s[0] * s[1]
        return np.array([waning * (1 - s[0] - s[1]) - cases, cases - recovery * s[1]])

    return march(slope, np.array([1 - first - immune, first]), 10)[1]


def two_ridges(x: Array) -> Array:
    u, v = (x @ np.sin(np.arange(1, 13) * k) / 2.5 for k in (0.9, 2.3))
    return np.tanh(1.5 * u) + 0.4 * v**2


def clipped(x: Array) -> Array:
    """A load that is carried up to a strength, and then by a weaker support."""
    load, strength = x[:, 0] * (1 + 0.3 * x[:, 1]), 1.1 + 0.2 * x[:, 2]
    return np.where(load < strength, load, 0.8 * strength + 0.1 * load) + 0.1 * x[:, 3] * x[:, 4]


def noisy_ratio(x: Array) -> Array:
    return (2 + x[:, 0] + 0.5 * x[:, 1] * x[:, 2]) / (3 + x[:, 3]) + 0.01 * jitter(x)


KEPT_OUT = [
    Case(
        pipe_loss,
        log_normal((0.02, 0.25), (0.1, 0.08), (50, 0.1), (1e-4, 0.6), (1e-6, 0.2), (4, 0.3)),
        (30, 90),
    ),
    Case(two_peaks, uniform((-1, 1)) * 3, (30, 90)),
    Case(infected, uniform((0.4, 0.9), (0.1, 0.25), (0, 0.05), (0.005, 0.03), (0, 0.3)), (30, 90)),
    Case(two_ridges, uniform((-1, 1)) * 12, (50, 120)),
    Case(clipped, uniform((0.2, 1.6)) + uniform((-1, 1)) * 4, (30, 90)),
    Case(noisy_ratio, uniform((-1, 1)) * 8, (30, 90)),
]

"""Eight functions that take no part in any tuning: four smooth ones, and then four rough ones."""

import numpy as np

from common import Array
from functions import Case, log_normal, normal, uniform


def fin_heat(x: Array) -> Array:
    film, conductivity, length, thickness, excess = x.T
    decay = np.sqrt(2 * film / (conductivity * thickness))
    return excess * conductivity * thickness * decay * np.tanh(decay * length)


def conversion(x: Array) -> Array:
    """The share of a reactant that two stirred tanks in a row convert."""
    temperature, energy, volume, flow, split, factor = x.T
    rate = factor * np.exp(-energy * (1 / temperature - 1 / 350)) * volume / flow
    return 1 - 1 / ((1 + rate * split) * (1 + rate * (1 - split)))


def transmissibility(x: Array) -> Array:
    mass, stiffness, damping, frequency = x.T
    ratio = frequency * np.sqrt(mass / stiffness)
    loss = (2 * damping * ratio) ** 2
    return np.sqrt((1 + loss) / ((1 - ratio**2) ** 2 + loss))


def plume(x: Array) -> Array:
    """The concentration on the ground, downwind of a stack."""
    release, wind, height, offset, across, upwards, background = x.T
    spread = np.exp(-((offset / across) ** 2 + (height / upwards) ** 2) / 2)
    return background + 1e4 * release * spread / (np.pi * wind * across * upwards)


def friction(x: Array) -> Array:
    """A pipe's friction factor, which jumps where the flow turns turbulent."""
    speed, diameter, viscosity, roughness = x.T
    reynolds = speed * diameter / viscosity
    turbulent = 0.25 / np.log10(roughness / 3.7 + 5.74 / reynolds**0.9) ** 2
    return np.where(reynolds < 2300, 64 / reynolds, turbulent)


def overflow(x: Array) -> Array:
    rain, area, runoff, storage, drain = x.T
    return np.maximum(rain * area * runoff - storage - drain * np.sqrt(rain), 0)


def weakest_mode(x: Array) -> Array:
    """A column's capacity: the least of its squash load and two buckling loads."""
    strength, modulus, width, depth, length = x.T
    buckling = np.pi**2 * modulus * width * depth / (12 * length**2)
    return np.minimum(strength * width * depth, buckling * np.minimum(width, 0.7 * depth) ** 2)


def snap_through(x: Array) -> Array:
    """A shallow arch's sag, which jumps at its critical load."""
    load, rise, stiffness, imperfection, preload = x.T
    share = (load + 0.2 * preload) / (stiffness * rise**3 * (1 - imperfection))
    before = 0.42 * (1 - np.sqrt(np.maximum(1 - share, 0)))
    return rise * np.where(share < 1, before, 2 + 0.15 * share ** (2 / 3))


UNSEEN = [
    Case(fin_heat, uniform((10, 200), (20, 300), (0.02, 0.1), (1e-3, 4e-3), (40, 80)), (30, 90)),
    Case(
        conversion,
        uniform((320, 380), (5e3, 9e3), (0.5, 2), (0.5, 2), (0.2, 0.8), (0.5, 1.5)),
        (30, 90),
    ),
    Case(transmissibility, normal((1, 0.1), (1, 0.12)) + uniform((0.1, 0.3), (0.6, 1.6)), (30, 90)),
    Case(
        plume,
        log_normal((1, 0.2), (4, 0.3)) + uniform((20, 60), (-80, 80), (30, 70), (20, 50), (0, 0.1)),
        (40, 100),
    ),
    Case(friction, uniform((0.1, 0.5), (0.006, 0.014), (8e-7, 1.3e-6), (1e-4, 1e-2)), (30, 90)),
    Case(
        overflow,
        log_normal((1, 0.4)) + uniform((0.8, 1.2), (0.5, 0.9), (0.2, 0.5), (0.1, 0.3)),
        (30, 90),
    ),
    Case(
        weakest_mode,
        normal((300, 30), (2e5, 1e4)) + uniform((30, 50), (40, 70), (600, 1100)),
        (30, 90),
    ),
    Case(snap_through, uniform((0.3, 1.2), (0.9, 1.1), (0.9, 1.2), (0, 0.1), (0, 1)), (30, 90)),
]

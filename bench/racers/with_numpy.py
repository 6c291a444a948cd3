import numpy as np
from by_hand import filler, indices_by_hand
from lap import Data, Work, serve


def mean(data: Data) -> Work:
    fill, block = filler(data["degrees"]), np.empty((1001, 2500))
    parts = np.split(data["points"], 40)
    return lambda: np.concatenate([data["coefficients"] @ fill(x, block) for x in parts])


def design(data: Data) -> Work:
    fill = filler(data["degrees"])
    return lambda: fill(data["points"][:10_000], np.empty((1001, 10_000))).T


def fixed_fit(data: Data) -> Work:
    return lambda: indices_by_hand(data["degrees"], data["x"], data["y"])


serve(mean, design, fixed_fit)

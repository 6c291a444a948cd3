import numpy as np
from lap import Data, Work, norms, serve
from pytuq.lreg.anl import anl
from pytuq.rv.pcrv import PCRV


def mean(data: Data) -> Work:
    scaled = data["coefficients"] * norms(data["degrees"])
    chaos = PCRV(1, 10, "LU", mi=data["degrees"], cfs=scaled)
    return lambda: chaos.evalPC(data["points"])


def design(data: Data) -> Work:
    chaos = PCRV(1, 10, "LU", mi=data["degrees"])

    def work() -> Work:
        matrix = chaos.evalBases(data["points"][:10_000], 0)
        return lambda: matrix * norms(data["degrees"])

    return work


def fixed_fit(data: Data) -> Work:
    def work() -> np.ndarray:
        chaos, regression = PCRV(1, 10, "LU", mi=data["degrees"]), anl(datavar=1e-4, prior_var=1)
        regression.fita(chaos.evalBases(data["x"], 0), data["y"])
        chaos.setCfs(regression.cf)
        return chaos.computeTotSens()

    return work


serve(mean, design, fixed_fit)

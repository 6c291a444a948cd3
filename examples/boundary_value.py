"""A cooling fin, solved from its equation alone: T'' = m^2 T, with T(0) = 1 and T'(1) = 0."""

import numpy as np

import bayeschaos as bc

M = 3.0


def main() -> tuple[float, float]:
    inputs = bc.Inputs({"x": bc.Uniform(0, 1)})
    physics = [
        bc.observe.equation(np.linspace(0, 1, 25), {("x", "x"): 1, (): -(M**2)}),
        bc.observe.value(0.0, 1.0),
        bc.observe.derivative(1.0, "x", 0.0),
    ]
    fin = bc.fit(inputs, observations=physics)

    x = np.linspace(0, 1, 101)
    error = abs(fin(x) - np.cosh(M * (1 - x)) / np.cosh(M)).max()
    heat = fin.predict(-bc.linear.derivative(0.0, "x"))
    print(f"Largest error against the closed form: {error:.1e}")
    print(f"Heat through the base: {heat.value:.7f} +- {heat.std:.1e}; exact {M * np.tanh(M):.7f}")
    return error, heat.value


if __name__ == "__main__":
    main()

"""Parallel tempering for the density exp(−n‖UᵀV − W‖²) × prior, with every entry of U and V in [0, CEILING].

Both factors have a component in each row. The prior on an entry is Gamma with mean 1, or uniform, which is the
case of shape 1 and rate 0.

At large n the mass lies within n^(−1/2) of the zero set, and steps in single entries crawl along it. Two more kinds of
step have a length that does not shrink with n: those along conjugate directions of one factor's Gaussian conditional,
and the shears and scalings U → GᵀU, V → G⁻¹V, which leave the product as it is.
"""

from math import exp, expm1, inf, log, log1p, sqrt

import numpy as np
from numpy.random import Generator

from workbench.nmf.compiling import compiler
from workbench.nmf.matrices import Array

Prior = tuple[float, float]  # shape and rate

CEILING = 2.0

_compiled = compiler()


@_compiled
def temper(
    U: Array, V: Array, W: Array, ladder: Array, priors: tuple[Prior, Prior],
    occupants: Array, energies: Array, swaps: Array, random: Generator,
) -> None:  # fmt: skip
    """Advance the replicas U[c], V[c] in place, by a sweep for each row of `energies`.

    Replica `occupants[t]` is at n = `ladder[t]`. Each sweep records nΦ at every rung. Even and odd pairs of rungs
    take turns to offer a swap, and `swaps` counts those that are accepted.
    """
    misfit, Wt = np.empty(len(ladder)), W.T.copy()
    for sweep in range(len(energies)):
        for t, c in enumerate(occupants):
            _regauge(U[c], V[c], priors, random)
            _resample(U[c], V[c], W, ladder[t], priors[0], random)
            misfit[c] = _resample(V[c], U[c], Wt, ladder[t], priors[1], random)
            energies[sweep, t] = ladder[t] * misfit[c]
        for t in range(sweep % 2, len(ladder) - 1, 2):
            hot, cold = occupants[t], occupants[t + 1]
            if (ladder[t + 1] - ladder[t]) * (misfit[hot] - misfit[cold]) < random.standard_exponential():
                occupants[t], occupants[t + 1] = cold, hot
                swaps[t] += 1


@_compiled
def _resample(X: Array, Y: Array, W: Array, n: float, prior: Prior, random: Generator) -> float:
    """Slice-sample each column of X, along every axis and every conjugate direction. Returns ‖XᵀY − W‖²."""
    (H, M), N = X.shape, Y.shape[1]
    shape, rate = prior
    directions, images, curvatures = _directions(Y, n)
    residual, total = np.empty(N), 0.0
    for i in range(M):
        for j in range(N):
            residual[j] = -W[i, j]
            for k in range(H):
                residual[j] += X[k, i] * Y[k, j]
        for d in range(len(directions)):
            slope = 0.0
            for j in range(N):
                slope += images[d, j] * residual[j]
            low, high = _slice(curvatures[d], slope, random.standard_exponential() / n)
            if d < H:  # the prior's power is drawn from exactly: under a small shape it is a spike
                x = X[d, i]
                new = _power_law(max(x + low, 0.0), min(x + high, CEILING), shape, random.random())
                step = new - x
                if new <= 0 or (rate and rate * step > random.standard_exponential()):
                    continue
                X[d, i] = new
            else:
                for k in range(d - H + 2):
                    low, high = _narrow(low, high, X[k, i], directions[d, k])
                step, loss = low + (high - low) * random.random(), 0.0
                for k in range(H):
                    loss += _prior_loss(X[k, i], step * directions[d, k], prior)
                if loss > 0 and loss > random.standard_exponential():
                    continue
                for k in range(H):
                    X[k, i] += step * directions[d, k]
            for j in range(N):
                residual[j] += step * images[d, j]
        for j in range(N):
            total += residual[j] ** 2
    return total


@_compiled
def _directions(Y: Array, n: float) -> tuple[Array, Array, Array]:
    """The H axes and H − 1 more directions d, with dᵀY and ‖dᵀY‖².

    The first axis and the further directions are orthogonal under YYᵀ + I/n, by Gram and Schmidt.
    """
    H, N = Y.shape
    directions, images, curvatures = np.zeros((2 * H - 1, H)), np.empty((2 * H - 1, N)), np.zeros(2 * H - 1)
    for d in range(2 * H - 1):
        axis = d if d < H else d - H + 1
        directions[d, axis] = 1.0
        for j in range(N):
            images[d, j] = Y[axis, j]
        for earlier in range(0 if d < H else axis):
            e = H - 1 + earlier if earlier else 0
            overlap, norm = 0.0, curvatures[e]
            for j in range(N):
                overlap += images[d, j] * images[e, j]
            for k in range(H):
                overlap += directions[d, k] * directions[e, k] / n
                norm += directions[e, k] ** 2 / n
            for j in range(N):
                images[d, j] -= overlap / norm * images[e, j]
            for k in range(H):
                directions[d, k] -= overlap / norm * directions[e, k]
        for j in range(N):
            curvatures[d] += images[d, j] ** 2
    return directions, images, curvatures


@_compiled
def _regauge(U: Array, V: Array, priors: tuple[Prior, Prior], random: Generator) -> None:
    """Scale each component, and shear it with one other."""
    (H, M), N = U.shape, V.shape[1]
    (shape_u, rate_u), (shape_v, rate_v) = priors
    for k in range(H):
        top_u = top_v = sum_u = sum_v = 0.0
        for i in range(M):
            top_u, sum_u = max(top_u, U[k, i]), sum_u + U[k, i]
        for j in range(N):
            top_v, sum_v = max(top_v, V[k, j]), sum_v + V[k, j]
        # The Jacobian and the priors' powers make log s exponential.
        power, low, high = M * shape_u - N * shape_v, log(top_v / CEILING), log(CEILING / top_u)
        s = exp(_exponential(low, high, power, random.random()))
        if rate_u * sum_u * (s - 1) + rate_v * sum_v * (1 / s - 1) < random.standard_exponential():
            for i in range(M):
                U[k, i] *= s
            for j in range(N):
                V[k, j] /= s
        if H == 1:
            return
        l = (k + 1 + int((H - 1) * random.random())) % H
        low, high = -inf, inf
        for i in range(M):
            low, high = _narrow(low, high, U[k, i], U[l, i])
        for j in range(N):
            low, high = _narrow(low, high, V[l, j], -V[k, j])
        step, loss = low + (high - low) * random.random(), 0.0
        for i in range(M):
            loss += _prior_loss(U[k, i], step * U[l, i], priors[0])
        for j in range(N):
            loss += _prior_loss(V[l, j], -step * V[k, j], priors[1])
        if loss < random.standard_exponential():
            for i in range(M):
                U[k, i] += step * U[l, i]
            for j in range(N):
                V[l, j] -= step * V[k, j]


@_compiled
def _slice(a: float, b: float, height: float) -> tuple[float, float]:
    """The interval in which a t² + 2 b t ≤ height, with no cancellation in either root."""
    far = abs(b) + sqrt(b * b + a * height)
    return (-far / a, height / far) if b > 0 else (-height / far, far / a)


@_compiled
def _narrow(low: float, high: float, x: float, direction: float) -> tuple[float, float]:
    """The part of [low, high] in which x + t · direction stays in the domain."""
    one, other = -x / direction, (CEILING - x) / direction
    return max(low, min(one, other)), min(high, max(one, other))


@_compiled
def _prior_loss(x: float, step: float, prior: Prior) -> float:
    """By how much the step lowers the prior's logarithm."""
    shape, rate = prior
    if not 0 < x + step <= CEILING:  # by rounding
        return inf
    return rate * step - (0.0 if shape == 1 else (shape - 1) * log((x + step) / x))


@_compiled
def _exponential(low: float, high: float, power: float, u: float) -> float:
    """A draw from the density exp(power · t) on [low, high], given a uniform one from [0, 1)."""
    if power == 0:
        return low + (high - low) * u
    return (high if power > 0 else low) + log1p(u * expm1(-abs(power) * (high - low))) / power


@_compiled
def _power_law(low: float, high: float, shape: float, u: float) -> float:
    """A draw from the density x^(shape − 1) on [low, high], given a uniform one from [0, 1)."""
    return low + (high - low) * u if shape == 1 else exp(_exponential(log(low), log(high), shape, u))

"""How often each criterion misses the true rank of seeded Poisson data.

    python benchmarks/rlct_rank.py [--seed S] [--repeats R]

Every criterion but cross-validation scores the same fits. `bic` counts the H(M + N − H) dimensions of the model, as
`workbench rank` does; `bic, H(M+N)` counts the entries of its factors.

A truth is faint if its weakest component is smaller, in spectral norm, than the noise, and clear otherwise.
"""

import argparse
import math
from collections import Counter, defaultdict
from functools import cached_property
from itertools import islice, product

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.nmf.losses import FLOOR, KullbackLeibler, Penalty
from workbench.rlct.criteria import DEFAULT, THRESHOLDS, Criterion
from workbench.rlct.fitting import fits, settle
from workbench.rlct.observations import observe

SIZES = [(7, 9), (10, 15), (12, 50), (25, 25)]
RANKS = [2, 3, 4, 5]
REPLICATES = [1, 4, 10, 30, 100]
SINGLE = 20  # a single matrix holds as many counts as this many replicates
SPARE = 3  # ranks tried beyond the true one
FOLDS = 10


class HeldOut(KullbackLeibler):
    """The divergence over the entries that `seen` marks, by multiplicative steps."""

    def __init__(self, Y, seen):
        super().__init__(Y * seen, Penalty(), Penalty())
        self.seen = seen

    @cached_property
    def mirror(self):
        return HeldOut(self.Y.T, self.seen.T)

    def gather(self, X, A):
        return A @ (self.Y / (X.T @ A)).T

    def evaluate(self, X, A):
        mean = X.T @ A
        return float(np.sum(self.seen * mean - self.Y * np.log(mean))), self.gather(X, A)

    def step(self, X, A, gathered):
        return np.maximum(X * gathered / np.maximum(A @ self.seen.T, FLOOR), FLOOR)


def cross_validate(Y, most, random):
    """The rank of least held-out deviance."""
    folds = random.permutation(Y.size).reshape(Y.shape) % FOLDS
    deviance = np.zeros(most)
    for fold in range(FOLDS):
        seen = (folds != fold).astype(float)
        loss, (X, A) = HeldOut(Y, seen), (np.full((1, size), math.sqrt(Y.mean())) for size in Y.shape)
        for H in range(most):
            _, X, A = settle(loss, X, A)
            mean = np.clip(X.T @ A, 0.1, np.max(Y * seen))  # or one wild prediction would decide
            deviance[H] += np.sum((1 - seen) * (mean - Y * np.log(mean)))
            X, A = (np.vstack([F, 0.3 * F.mean() * random.exponential(size=F.shape[1])]) for F in (X, A))
    return 1 + int(deviance.argmin())


def trial(M, N, rank, replicates, random):
    """Whether the truth is faint, and each method's rank."""
    mean = random.exponential(size=(M, rank)) @ random.exponential(size=(rank, N)) * (SINGLE if replicates == 1 else 1)
    total = replicates * mean
    standardised = total / np.sqrt(np.outer(total.sum(axis=1), total.sum(axis=0)) / total.sum())
    faint = np.linalg.svd(standardised)[1][rank - 1] < math.sqrt(M - rank + 1) + math.sqrt(N - rank + 1)

    observed = observe(random.poisson(mean, (replicates, M, N)))
    (M, N), n = observed.Y.shape, observed.sample_size
    most = min(rank + SPARE, M, N)
    likelihoods = [-fit.objective for fit in islice(fits(observed.Y, observed.loss, 0), most)]
    choices = {}
    for name in THRESHOLDS:
        criterion = Criterion(name, M, N, n)
        for likelihood in likelihoods:
            criterion.add(likelihood)
        choices[name] = criterion.choice
    choices["bic, H(M+N)"] = 1 + int(np.argmax(likelihoods - np.arange(1, most + 1) * (M + N) / 2 * math.log(n)))
    choices["cross-validation"] = cross_validate(np.maximum(observed.Y, 0), most, random)
    return faint, choices


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=4, help="trials of each size, rank and sample size")
    arguments = parser.parse_args()
    random, trials, mistakes = np.random.default_rng(arguments.seed), Counter(), defaultdict(Counter)
    for _, (M, N), rank, replicates in product(range(arguments.repeats), SIZES, RANKS, REPLICATES):
        faint, choices = trial(M, N, rank, replicates, random)
        groups = ["all", "faint" if faint else "clear", f"{M}×{N}", f"n={replicates}" if replicates > 1 else "single"]
        trials.update(groups)
        for name, choice in choices.items():
            mistakes[name].update(groups if choice != rank else [])
            mistakes[name]["too high"] += choice > rank

    columns = ["all", "too high", "clear", "faint", *(f"{M}×{N}" for M, N in SIZES), "single"]
    columns += [f"n={n}" for n in REPLICATES[1:]]
    ranking = sorted(mistakes, key=lambda name: mistakes[name]["all"])
    print("| mistakes |", " | ".join(columns), "|\n|" + "---|" * (len(columns) + 1))
    for name, row in [("(trials)", trials), *((name, mistakes[name]) for name in ranking)]:
        print(f"| {name} |", " | ".join(str(row.get(column, "" if row is trials else 0)) for column in columns), "|")
    print(f"\nfewest mistakes: {ranking[0]} (target: the default, {DEFAULT})")
    for group, rival in product(("all", "clear"), ("bic", "bic, H(M+N)")):
        ours, theirs = mistakes[DEFAULT][group], mistakes[rival][group]
        print(f"{group} trials, against {rival}: {ours}/{theirs} = {ours / max(theirs, 1):.2f} (target: at most 0.5)")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

"""How often `workbench rank` misses the true rank of seeded data, beside its rivals.

    python benchmarks/rlct_rank.py [poisson] [other] [--seeds S ...]

A truth is faint if its weakest component is smaller, in spectral norm, than the noise, and clear otherwise.
"""

import argparse
import math
from collections import Counter, defaultdict
from itertools import product

import numpy as np

from workbench import choose_rank
from workbench.rlct.criteria import SOURCES, Criterion

SIZES = [(7, 9), (10, 15), (12, 50), (25, 25)]
OTHER_SIZES = [(10, 15), (20, 15), (12, 50), (25, 25), (60, 40)]
RANKS = [2, 3, 4, 5]
REPLICATES = [1, 4, 10, 30, 100]
SINGLE = 20  # a single matrix holds as many counts as this many replicates
REPEATS = 4


def gamma_poisson(shape):
    return lambda mean: mean + mean**2 / shape, lambda mean, random: random.poisson(random.gamma(shape, mean / shape))


def gaussian(share):
    def draw(mean, random):
        return random.normal(mean, share * mean.mean())

    return lambda mean: np.full(mean.shape, (share * mean.mean()) ** 2), draw


# The variance at each mean, and a sampler.
NOISES = {
    "gamma-Poisson, shape 5": gamma_poisson(5),
    "gamma-Poisson, shape 20": gamma_poisson(20),
    "Gaussian, 5% of the mean": gaussian(0.05),
    "Gaussian, 20% of the mean": gaussian(0.2),
    "log-normal, 10%": (lambda mean: mean**2 / 100, lambda mean, random: mean * random.lognormal(0, 0.1, mean.shape)),
}


def planted(M, N, rank, random):
    return random.exponential(size=(M, rank)) @ random.exponential(size=(rank, N))


def is_clear(mean, variance, rank):
    M, N = mean.shape
    deviations = np.sqrt(np.outer(variance.sum(axis=1), variance.sum(axis=0)) / variance.sum())
    return np.linalg.svd(mean / deviations)[1][rank - 1] >= math.sqrt(M - rank + 1) + math.sqrt(N - rank + 1)


def choices(counts):
    """The default's rank, and that of each criterion that is told the noise."""
    default = choose_rank(counts)
    told = default if default.noise == "Poisson" else choose_rank(counts, method="poisson")
    ranks = {"default": default.rank, "held-out entries": choose_rank(counts, method="held-out").rank}
    for name in (*SOURCES, "bic"):
        criterion = Criterion(name, *told.size, told.sample_size)
        for score in told.scores:
            criterion.add(score.log_likelihood)
        ranks[f"{name}, told the noise"] = criterion.choice
    return ranks


def poisson(generators):
    trials, mistakes = Counter(), defaultdict(Counter)
    for random, _, (M, N), rank, n in product(generators, range(REPEATS), SIZES, RANKS, REPLICATES):
        mean = planted(M, N, rank, random) * (SINGLE if n == 1 else 1)
        groups = ["all", "clear" if is_clear(n * mean, n * mean, rank) else "faint", f"n = {n}"]
        trials.update(groups)
        for name, choice in choices(random.poisson(mean, (n, M, N))).items():
            mistakes[name].update(groups if choice != rank else [])
            mistakes[name]["too high"] += choice > rank
    columns = ["all", "too high", "clear", "faint", *(f"n = {n}" for n in REPLICATES)]
    print("| mistakes on Poisson data |", " | ".join(columns), "|\n|" + "---|" * (len(columns) + 1))
    for name, row in [("(trials)", trials), *sorted(mistakes.items(), key=lambda item: item[1]["all"])]:
        print(f"| {name} |", " | ".join(str(row[column]) for column in columns), "|")
    print("Targets: no more for the default than for gamma when it is told the noise, and half as many as for BIC\n")


def other(generators):
    print("| right on clear data (target: 85%) | one matrix | by held-out entries | 4 replicates |\n|---|---|---|---|")
    for name, (variance, draw) in NOISES.items():
        right = defaultdict(list)
        for random, (M, N), rank, n in product(generators, OTHER_SIZES, RANKS, (1, 4)):
            mean = SINGLE * planted(M, N, rank, random)
            if is_clear(mean, variance(mean) / n, rank):
                data = [draw(mean, random) for _ in range(n)]
                for method in ("auto", "held-out") if n == 1 else ("auto",):
                    right[n, method].append(choose_rank(data, method=method).rank == rank)
        cells = (right[1, "auto"], right[1, "held-out"], right[4, "auto"])
        print(f"| {name} |", " | ".join(f"{sum(cell)} of {len(cell)}" for cell in cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="poisson, other, or by default both")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    arguments = parser.parse_args()
    for part in (poisson, other):
        if part.__name__ in arguments.parts or not arguments.parts:
            part([np.random.default_rng(seed) for seed in arguments.seeds])


if __name__ == "__main__":
    main()

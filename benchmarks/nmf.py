"""SMNMF's accuracy, and its speed beside scikit-learn's NMF, in double precision and on the same number of threads.

python benchmarks/nmf.py DATA_FOLDER [THREADS]

The folder holds COIL20.npz, ORL.npz and BASEHOCK.npz, each with X and y.
"""

import os
import subprocess
import sys
import warnings
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from sklearn.decomposition import NMF
from threadpoolctl import threadpool_info, threadpool_limits

from workbench import SMNMF
from workbench.nmf.data import read_data
from workbench.nmf.experiments import score
from workbench.nmf.scaling import looks_like_text, rescaled

SEEDS = range(5)
ACCURACIES = {"COIL20": 0.84, "ORL": 0.66, "BASEHOCK": 0.95, "digits": None}
PEERS = ("k-means", "NMF", "GNMF", "spectral clustering")
# scikit-learn's default solver for the Euclidean loss, and its only one for KL.
THEIRS = {"euclidean": {"solver": "cd"}, "kl": {"solver": "mu", "beta_loss": "kullback-leibler"}}
RACES = [
    ("COIL20", 20, "euclidean", 0.5),
    ("ORL", 40, "euclidean", 0.5),
    ("COIL20", 20, "kl", 0.5),
    ("ORL", 40, "kl", 0.5),
    ("BASEHOCK", 20, "kl", 0.2),
]
FIRST_CALL = """
import numpy, scipy.sparse, time, workbench.nmf.estimator as module
began = time.perf_counter()
for loss in ("euclidean", "kl"):
    module.SMNMF(loss=loss).fit(scipy.sparse.csr_array(numpy.random.rand(20, 20)))
print(time.perf_counter() - began)
"""


def timed(action, *arguments):
    began = perf_counter()
    return action(*arguments), perf_counter() - began


def accuracy(name, Y, truth):
    start, fitted = (score(method, Y, truth, SEEDS) for method in ("SMNMF, start only", "SMNMF"))
    peer = max((score(method, Y, truth, SEEDS) for method in PEERS), key=lambda one: one.accuracy)
    target = f" (target: at least {ACCURACIES[name]:.0%})" if ACCURACIES[name] else ""
    print(
        f"  {name:9} {start.accuracy:.1%} at the start, {fitted.accuracy:.1%} fitted{target}; "
        f"objective {start.objective:.4g} to {fitted.objective:.4g}; best peer {peer.accuracy:.1%} ({peer.method})"
    )


def race(Y, rank, loss, seed):
    """The time to reach scikit-learn's final objective, the time to finish, and the final objective, over its own."""
    theirs, allowed = timed(NMF(rank, random_state=seed, **THEIRS[loss]).fit, Y)
    goal, ticks = theirs.reconstruction_err_**2 / 2, []
    model, began = SMNMF(rank, loss=loss, lambda_samples=0, lambda_features=0, random_state=seed), perf_counter()
    model.fit(Y, progress=lambda task, *_: task == "Iteration" and ticks.append(perf_counter() - began))
    finished = perf_counter() - began
    reached = next((at for at, value in zip(ticks, model.objective_history_[1:], strict=True) if value <= goal), np.inf)
    return reached / allowed, finished / allowed, model.objective_ / goal


def first_calls():
    with TemporaryDirectory() as cache:
        command, environment = [sys.executable, "-c", FIRST_CALL], os.environ | {"NUMBA_CACHE_DIR": cache}
        cold, warm = (float(subprocess.check_output(command, env=environment)) for _ in range(2))
    print(f"First fits in a process, both losses: {cold:.1f} s with compiling, {warm:.1f} s from the cache")


def main(folder):
    sets = {}
    for name in ACCURACIES:
        data = read_data(None if name == "digits" else folder / f"{name}.npz")
        sets[name] = rescaled(data.matrix, "tfidf" if looks_like_text(data.matrix) else "unit"), data.labels
    print(f"Accuracy with the defaults, mean of {len(SEEDS)} seeds")
    for name, (Y, truth) in sets.items():
        accuracy(name, Y, truth)

    print(f"Graphs off, as a share of scikit-learn's time, median of {len(SEEDS)} seeds")
    SMNMF(loss="kl").fit(sets["BASEHOCK"][0][:50])
    for name, rank, loss, target in RACES:
        reached, finished, ends = zip(*(race(sets[name][0], rank, loss, seed) for seed in SEEDS), strict=True)
        print(
            f"  {name:9} {loss:9} rank {rank}: its objective at {median(reached):.2f} (target: at most {target}), "
            f"reached on {np.isfinite(reached).sum()} of {len(SEEDS)} seeds; "
            f"ends at {median(finished):.2f}, with {min(ends):.3f} to {max(ends):.3f} of its objective"
        )

    Y = sets["COIL20"][0]
    times = [(timed(SMNMF(20, random_state=seed).fit_predict, Y)[1], timed(NMF(20).fit, Y)[1]) for seed in SEEDS]
    ours, theirs = np.median(times, axis=0)
    print(f"Default fit of COIL20 with graphs and labels: {ours:.2f} s (target: at most NMF(20)'s {theirs:.2f} s)")
    first_calls()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(threads := int(sys.argv[2]) if sys.argv[2:] else 1):
        kernels = {pool.get("architecture") for pool in threadpool_info() if pool["user_api"] == "blas"}
        print(f"Threads: {threads}; BLAS kernels: {', '.join(map(str, kernels))}")
        main(Path(sys.argv[1]))

"""SMNMF's accuracy and error, and its speed beside scikit-learn's NMF, in double precision and processor time.

python benchmarks/nmf.py DATA_FOLDER [accuracy] [exact] [speed]

The folder holds labelled data sets, such as .npz files with X and y. The races need COIL20, ORL and BASEHOCK.
"""

import os
import subprocess
import sys
import warnings
from itertools import product
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
from sklearn.decomposition import NMF
from threadpoolctl import threadpool_info, threadpool_limits

from workbench import SMNMF
from workbench.nmf.clusters import agreement
from workbench.nmf.experiments import score
from workbench.nmf.matrices import entries
from workbench.nmf.results import labelled_sets
from workbench.nmf.scaling import looks_like_text, rescaled

SEEDS = range(5)
ACCURACIES = {"COIL20": 0.84, "ORL": 0.66, "BASEHOCK": 0.95, "warpPIE10P": 0.77}
PEERS = ("k-means", "spectral clustering")
PLAIN = {"lambda_samples": 0, "lambda_features": 0}
EXACT = [(60, 40, 5), (300, 50, 8), (500, 200, 12)]  # samples, features and rank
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
began = time.process_time()
for loss in ("euclidean", "kl"):
    module.SMNMF(loss=loss).fit(scipy.sparse.csr_array(numpy.random.rand(20, 20)))
print(time.process_time() - began)
"""


def timed(action, *arguments):
    began = process_time()
    return action(*arguments), process_time() - began


def hidden(Y, seed):
    """A fifth of the entries."""
    return np.random.default_rng(seed).random(Y.shape) < 0.2


def accuracy(sets):
    print(f"The default, means of {len(SEEDS)} seeds. Target for the error: 1.15 of scikit-learn's NMF's, or 5%")
    leads = []
    for name, (Y, truth) in sets.items():
        rank = len(np.unique(truth))
        models = [SMNMF(rank, random_state=seed).fit(Y) for seed in SEEDS]
        ours = mean(agreement(truth, model.labels_)[0] for model in models)
        factors = mean(agreement(truth, model.factor_labels_)[0] for model in models)
        plain = NMF(rank, random_state=0, init="nndsvd" if rank <= min(Y.shape) else "random", max_iter=500).fit(Y)
        error = mean(model.reconstruction_err_ for model in models)
        ratio, share = error / plain.reconstruction_err_, error / np.linalg.norm(entries(Y))
        peer = max((score(method, Y, truth, SEEDS) for method in PEERS), key=lambda one: one.accuracy)
        target = f" (target: at least {ACCURACIES[name]:.0%})" if name in ACCURACIES else ""
        print(
            f"  {name:15} {ours:.1%}{target}, factors {factors:.1%}, {peer.method} {peer.accuracy:.1%}; "
            f"error {share:.1%}, {ratio:.3f} of NMF's"
        )
        leads.append(100 * (ours - peer.accuracy))
    print(f"Lead over the better peer: mean {mean(leads):.1f}, least {min(leads):.1f} (targets, unseen: 8 and −3)")


def exact(sets):
    print("Data of exact rank: the error (target: below 5%), and on a hidden fifth of the entries (10%)")
    for (height, width, rank), shape, loss in product(EXACT, (0.5, 3), THEIRS):
        errors = []
        for seed in SEEDS:
            random = np.random.default_rng(100 + seed)
            Y = random.gamma(shape, size=(height, rank)) @ random.gamma(shape, size=(rank, width))
            model, mask = SMNMF(rank, loss=loss, random_state=seed), hidden(Y, seed)
            whole, filled = (
                model.inverse_transform(model.fit_transform(data)) for data in (Y, np.ma.array(Y, mask=mask))
            )
            errors.append((relative_error(whole, Y), relative_error(filled[mask], Y[mask])))
        seen, unseen = np.mean(errors, axis=0)
        print(f"  {height} × {width}, rank {rank}, Gamma({shape}), {loss:9} {seen:.2%} and {unseen:.2%}")


def relative_error(found, truth):
    return np.linalg.norm(found - truth) / np.linalg.norm(truth)


def race(Y, rank, loss, seed):
    """The time to reach scikit-learn's final objective, the time to finish, and the final objective, over its own."""
    theirs, allowed = timed(NMF(rank, random_state=seed, **THEIRS[loss]).fit, Y)
    goal, ticks = theirs.reconstruction_err_**2 / 2, []
    model, began = SMNMF(rank, loss=loss, random_state=seed, **PLAIN), process_time()
    model.fit(Y, progress=lambda task, *_: task == "Iteration" and ticks.append(process_time() - began))
    finished = process_time() - began
    reached = next((at for at, value in zip(ticks, model.objective_history_[1:], strict=True) if value <= goal), np.inf)
    return reached / allowed, finished / allowed, model.objective_ / goal


def first_calls():
    with TemporaryDirectory() as cache:
        command, environment = [sys.executable, "-c", FIRST_CALL], os.environ | {"NUMBA_CACHE_DIR": cache}
        cold, warm = (float(subprocess.check_output(command, env=environment)) for _ in range(2))
    print(f"First fits in a process, both losses: {cold:.1f} s with compiling, {warm:.1f} s from the cache")


def speed(sets):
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
    ratios = [
        timed(SMNMF(20, random_state=s).fit_predict, Y)[1] / timed(NMF(20, random_state=s).fit, Y)[1] for s in SEEDS
    ]
    print(f"Default fit of COIL20 with graphs and labels: {median(ratios):.2f} of NMF(20)'s time (target: at most 1)")

    print("With a fifth of the entries missing, times as long (target: at most 3)")
    for (name, rank), loss in product((("COIL20", 20), ("ORL", 40)), THEIRS):
        default, plain = (slowing(sets[name][0], rank, loss=loss, **options) for options in ({}, PLAIN))
        print(f"  {name:9} {loss:9} {default:.2f} by default, {plain:.2f} with the graphs off")
    first_calls()


def slowing(Y, rank, **options):
    def seconds(data, seed):
        return timed(SMNMF(rank, random_state=seed, **options).fit, data)[1]

    return median(seconds(np.where(hidden(Y, seed), np.nan, Y), seed) / seconds(Y, seed) for seed in SEEDS)


def main(folder, *parts):
    sets = {
        data.name: (rescaled(data.matrix, "tfidf" if looks_like_text(data.matrix) else "unit"), data.labels)
        for data in labelled_sets(Path(folder), [])
    }
    for part in (accuracy, exact, speed):
        if part.__name__ in parts or not parts:
            part(sets)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        kernels = {pool.get("architecture") for pool in threadpool_info() if pool["user_api"] == "blas"}
        print(f"One thread; BLAS kernels: {', '.join(map(str, kernels))}")
        main(*sys.argv[1:])

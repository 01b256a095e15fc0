"""Time and peak memory of a default SMNMF fit of large sparse data, graphs and labels included.

It runs on one thread and counts processor time, so that other work on the machine does not distort the ratio.

python benchmarks/nmf_scale.py
"""

import json
import subprocess
import sys
from time import perf_counter, process_time

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from workbench import SMNMF
from workbench.nmf.clusters import agreement
from workbench.nmf.neighbours import approximately_nearest, directions

FEATURES, RANK, WORDS = 20_000, 20, 40  # 40 of 20,000 is 0.2%


def documents(count):
    """Each has a topic, from whose own words it draws half of its own."""
    generator = np.random.default_rng(0)
    topics, share = generator.integers(RANK, size=count), FEATURES // RANK
    own = topics[:, np.newaxis] * share + generator.integers(share, size=(count, WORDS // 2))
    words = np.hstack([own, generator.integers(FEATURES, size=own.shape)]).ravel()
    values = 1 + generator.random(len(words))
    return sparse.csr_array((values, words, np.arange(count + 1) * WORDS), shape=(count, FEATURES)), topics


def measure(count):
    import resource

    with threadpool_limits(1):
        SMNMF(RANK, random_state=0).fit(documents(200)[0][:, :500])
        Y, topics = documents(count)
        start = process_time()
        model = SMNMF(RANK, random_state=0).fit(Y)
        accuracy, _ = agreement(topics, model.labels_)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([process_time() - start, peak / 1e9, model.n_iter_, accuracy]))


def main():
    start = perf_counter()
    approximately_nearest(directions(documents(12_000)[0]), 5, 0)
    print(f"loading the neighbour search, or compiling it once: {perf_counter() - start:.1f} s")
    times = []
    for count in (10_000, 100_000):
        output = subprocess.run([sys.executable, __file__, str(count)], capture_output=True, check=True).stdout
        seconds, peak, iterations, accuracy = json.loads(output)
        times.append(seconds)
        print(
            f"{count:>7,} samples: {seconds:.1f} s, {iterations} iterations, accuracy {accuracy:.1%}, "
            f"peak {peak:.2f} GB (target: at most 2)"
        )
    print(f"ten times the samples: {times[1] / times[0]:.1f} times the time (target: at most 15)")


if __name__ == "__main__":
    measure(int(sys.argv[1])) if sys.argv[1:] else main()

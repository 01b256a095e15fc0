"""A data set with its fit, and a folder of data sets with their experiments."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

from workbench.errors import InputError
from workbench.nmf import missing
from workbench.nmf.clusters import agreement
from workbench.nmf.data import ARRAYS, TABLES, Dataset, read_data
from workbench.nmf.estimator import SMNMF
from workbench.nmf.experiments import METHODS, BoundTest, MethodScore, bound_tests, score
from workbench.nmf.losses import Euclidean
from workbench.nmf.matrices import Matrix, canonical, check_entries, entries, row_sizes
from workbench.nmf.problem import error
from workbench.nmf.scaling import looks_like_text, rescaled
from workbench.nmf.sheets import write_table

Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Factorization:
    data: Dataset  # as it was factorized, after scaling
    scale: str
    model: SMNMF
    fixed_count: int = 0  # of the leading components, which were given

    @cached_property
    def agreement(self) -> tuple[float, float] | None:
        """Accuracy and NMI, if the data have labels."""
        return None if self.data.labels is None else agreement(self.data.labels, self.model.labels_)

    @cached_property
    def relative_error(self) -> float:
        """‖Y − WH‖ / ‖Y‖ over the entries that are not missing, without forming WH."""
        Y, holes = self._observed
        peak = float(Y.max()) or 1.0
        Y, W = Y.astype(np.float64) / peak, self.model.embedding_.astype(np.float64) / peak
        return error(Euclidean, Y, holes, W.T, self.model.components_) / (float(np.linalg.norm(row_sizes(Y))) or 1)

    @property
    def missing_count(self) -> int:
        holes = self._observed[1]
        return 0 if holes is None else int(holes.nnz)

    @property
    def filled(self) -> Matrix:
        """The data, with the entries of WH in the place of those that are missing."""
        Y, holes = self._observed
        return Y if holes is None else missing.filled(Y, holes, self.model.embedding_.T, self.model.components_)

    @property
    def writes_filled(self) -> bool:
        return self.missing_count > 0 and not sparse.issparse(self.data.matrix)  # which may be too large for a table

    @cached_property
    def _observed(self) -> tuple[Matrix, Matrix | None]:
        Y = canonical(self.data.matrix)
        return Y, missing.take_out(Y)

    def tables(self) -> dict[str, bytes]:
        """H is written with a feature in each row, since a spreadsheet has few columns."""
        data, model = self.data, self.model
        samples = data.sample_names or range(data.matrix.shape[0])
        features = data.feature_names or range(data.matrix.shape[1])
        components = [f"component {j}" for j in range(model.n_components)]
        labels = {"sample": samples, "cluster": model.labels_.tolist()}
        if data.labels is not None:
            labels["label"] = data.labels.tolist()
        W, H = model.embedding_.T.tolist(), model.components_.tolist()
        tables = {
            "samples.csv": write_table(["sample", *components], zip(samples, *W, strict=True)),
            "components.csv": write_table(["feature", *components], zip(features, *H, strict=True)),
            "labels.csv": write_table(list(labels), zip(*labels.values(), strict=True)),
            "objective.csv": write_table(["iteration", "objective"], enumerate(model.objective_history_.tolist())),
        }
        if self.writes_filled:
            rows = ([sample, *row] for sample, row in zip(samples, self.filled.tolist(), strict=True))
            tables["filled.csv"] = write_table(["sample", *map(str, features)], rows)
        return tables


@dataclass(frozen=True)
class Study:
    """The experiments on one data set."""

    name: str
    samples: int
    features: int
    classes: int
    scale: str
    scores: list[MethodScore]
    bounds: list[BoundTest]

    @property
    def best(self) -> MethodScore:
        return max(self.scores, key=lambda one: one.accuracy or 0)


def study(data: Dataset, seeds: int, progress: Progress) -> Study:
    """Counts of words are weighted by tf-idf, and all samples get norm 1."""
    if data.labels is None:
        raise InputError(f"{data.name} has no labels")
    scale = "tfidf" if looks_like_text(data.matrix) else "unit"
    Y, classes, scores = rescaled(data.matrix, scale), len(np.unique(data.labels)), []
    if sparse.issparse(Y):  # scikit-learn's clustering takes only these
        Y.indices, Y.indptr = Y.indices.astype(np.int32), Y.indptr.astype(np.int32)
    for done, method in enumerate(METHODS):
        progress(f"{data.name}, methods", done, len(METHODS))
        scores.append(score(method, Y, data.labels, range(seeds)))
    return Study(data.name, Y.shape[0], Y.shape[1], classes, scale, scores, list(bound_tests(Y, classes)))


def labelled_sets(folder: str | os.PathLike[str] | None, skipped: list[str]) -> Iterator[Dataset]:
    """The data files and the folders of classes of images in `folder`, or `folder` itself if it is one of those.

    What cannot be used goes into `skipped`, with the reason.
    """
    if folder is None:
        yield read_data()
        return
    root = Path(folder)
    inside = sorted(path for path in root.iterdir() if not path.name.startswith(".")) if root.is_dir() else []
    files = [path for path in inside if path.is_file() and path.name.lower().endswith(TABLES + ARRAYS)]
    folders = [path for path in inside if path.is_dir()]
    sets = [path for path in folders if any(child.is_dir() for child in path.iterdir())]
    skipped += [f"{path} has no subfolder for each class" for path in folders if path not in sets and files + sets]
    for path in files + sets or [root]:
        try:
            data = read_data(path)
            check_entries(data.matrix, str(path), data.sample_names, data.feature_names)
            if data.labels is None or not entries(data.matrix).any():
                raise InputError(f"{path} has no labels" if data.labels is None else f"{path} is all zero")
        except InputError as reason:
            skipped.append(str(reason))
        else:
            yield data

"""SMNMF on a file, and the paper's experiments on a folder, each with its report."""

import os
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.files import publish
from workbench.nmf.data import Dataset, as_dataset, read_data
from workbench.nmf.estimator import SMNMF
from workbench.nmf.images import square_shape
from workbench.nmf.matrices import Array, Matrix, check_entries, dense
from workbench.nmf.results import Factorization, Progress, Study, labelled_sets, study
from workbench.nmf.scaling import rescaled
from workbench.nmf.sheets import inert

Location = str | os.PathLike[str]


def factorize(
    data: Dataset | Location | Matrix | None = None,
    rank: int | None = None,
    *,
    out: Location | None = None,
    scale: str = "none",
    fixed: Dataset | Location | Matrix | None = None,
    image_shape: tuple[int, int] | None = None,
    column_major: bool = False,
    progress: Progress | None = None,
    random_state: Any = 0,
    **options: Any,
) -> Factorization:
    """Fit `SMNMF(rank, **options)` to a file or a matrix, by default the digits, and write the results into `out`.

    `fixed` holds components that are not fitted. The rank defaults to their number, or to the number of classes.
    `image_shape` and `column_major` say how a sample is drawn.
    """
    _check_folder(out)
    data = _dataset(data)
    check_entries(data.matrix, data.name, data.sample_names, data.feature_names, allow_missing=True)
    components = None if fixed is None else _components(_dataset(fixed), data)
    if rank is None and components is not None:
        rank = len(components)
    if rank is None:
        if data.labels is None:
            raise InputError(
                f"{data.name} has no labels to count, so give the number of components with --rank. "
                "`workbench rank` chooses it."
            )
        rank = len(np.unique(data.labels))
    if image_shape and (min(image_shape) < 1 or prod(image_shape) != data.matrix.shape[1]):
        height, width = image_shape
        raise InputError(f"{data.name} has {data.matrix.shape[1]:,} features, not {height} × {width} pixels")
    shape = image_shape or data.image_shape or square_shape(data.matrix)
    data = replace(data, matrix=rescaled(data.matrix, scale), image_shape=shape)
    model = SMNMF(rank, random_state=random_state, **options)
    model.fit(data.matrix, fixed_components=components, progress=progress)
    found = Factorization(data, scale, model, 0 if components is None else len(components))
    if out is not None:
        from workbench.nmf.pages import factorization_pages

        publish(out, found.tables() | factorization_pages(found, column_major), job="factorize")
    return found


def run_experiments(
    folder: Location | None = None, *, seeds: int = 5, out: Location | None = None, progress: Progress | None = None
) -> tuple[list[Study], list[str]]:
    """A study of each labelled data set in `folder`, by default of the digits, and the reasons for what was skipped."""
    _check_folder(out)
    if seeds < 1:
        raise InputError(f"the experiments need at least one seed, not {seeds}")
    skipped: list[str] = []
    studies = [study(data, seeds, progress or (lambda *_: None)) for data in labelled_sets(folder, skipped)]
    if not studies:
        raise InputError(f"{folder} holds no labelled data set: {'; '.join(skipped)}")
    if out is not None:
        from workbench.nmf.pages import experiment_pages

        publish(out, experiment_pages(studies, skipped, seeds), job="experiments")
    return studies, skipped


def _dataset(data: Dataset | Location | Matrix | None) -> Dataset:
    if isinstance(data, Dataset):
        return data
    return read_data(data) if data is None or isinstance(data, str | os.PathLike) else as_dataset(data)


def _components(basis: Dataset, data: Dataset) -> Array:
    """A component in each row, and the features in the data's order. A file may have them in rows or in columns."""
    H, width = dense(basis.matrix), data.matrix.shape[1]
    names = basis.feature_names
    written_here = names is not None and names[0] == "component 0"
    if written_here or H.shape[1] != width:
        H, names = H.T, basis.sample_names
    if H.shape[1] != width:
        raise InputError(f"{basis.name} is {H.shape[1]} × {len(H)}, but {data.name} has {width} features")
    wanted = [str(inert(name)) if written_here else name for name in data.feature_names or ()]
    if not names or not wanted or names in (wanted, list(map(str, range(width)))):
        return H
    columns = {name: j for j, name in enumerate(names)}
    if absent := [name for name in wanted if name not in columns]:
        raise InputError(f"{basis.name} has no feature '{absent[0]}', which {data.name} has")
    return H[:, [columns[name] for name in wanted]]


def _check_folder(out: Location | None) -> None:
    if out is not None and Path(out).is_file():  # found before the fit, rather than after it
        raise InputError(f"{out} is a file, and the output needs a folder")

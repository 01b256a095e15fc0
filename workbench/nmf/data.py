"""Reading a matrix of samples, with whatever names, labels and image shape its file gives."""

import os
import re
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from workbench.errors import InputError
from workbench.nmf.matrices import Array, Matrix, dense, unmasked
from workbench.nmf.sheets import read_text
from workbench.nmf.tables import LABEL_NAMES, WORKBOOKS, read_labels, read_table

TABLES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOKS)
ARRAYS = (".npy", ".npz", ".mat", ".mtx", ".mtx.gz", ".mm")
MATRIX_NAMES = ("x", "fea", "data")
VOCABULARY_NAMES = ("feature_names", "features", "words", "vocabulary", "vocab", "terms")
LONGEST = 50_000_000  # a sparse file of a few bytes can declare any shape


@dataclass(frozen=True)
class Dataset:
    name: str
    matrix: Matrix  # a sample in each row; floats, dense or CSR, of any sign; NaN where a value is missing
    labels: Array | None = None
    sample_names: list[str] | None = None
    feature_names: list[str] | None = None
    image_shape: tuple[int, ...] | None = None  # of one sample, if the file held a stack of matrices or images

    @property
    def stack(self) -> Array:
        """The file as a 3-D stack of matrices. A file of one matrix is a stack of one."""
        matrix = dense(self.matrix)
        return matrix[np.newaxis] if self.image_shape is None else matrix.reshape(-1, *self.image_shape)


def read_data(
    path: str | os.PathLike[str] | None = None,
    *,
    labels: str | os.PathLike[str] | None = None,
    key: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    transpose: bool = False,
    features: str | os.PathLike[str] | None = None,
) -> Dataset:
    """Read a table, an array file or a folder of images; with no path, scikit-learn's digits.

    `labels` names a column, a variable, or a file with a label a line. `key` picks a variable or a sheet among several.
    `header` and `decimal` settle what a table leaves open. `transpose` is for a file with a sample in each column.
    `features` is a file with the name of a feature, such as a word, on each line.
    A 3-D array is a stack along its first axis. Nothing is ever unpickled.
    """
    separate = labels is not None and Path(labels).is_file()
    named = None if labels is None or separate else str(labels)
    data = _digits() if path is None else _read(Path(path), named, key, header, decimal)
    if named is not None and (path is None or Path(path).is_dir()):
        raise InputError(f"{named}: there is no such file of labels")
    if transpose:
        if data.image_shape is not None:
            raise InputError(f"{data.name} is a stack of images or matrices, which cannot be transposed")
        matrix = data.matrix.T.tocsr() if sparse.issparse(data.matrix) else data.matrix.T
        data = replace(data, matrix=matrix, sample_names=data.feature_names, feature_names=data.sample_names)
    count = data.matrix.shape[0]
    if labels is not None and separate:
        file = Path(labels)
        found = _variables(file)["data"].ravel() if file.suffix.lower() == ".npy" else read_labels(file, count)
        data = replace(data, labels=found)
    if features is not None:
        data = replace(data, feature_names=_feature_names(Path(features), data.matrix.shape[1]))
    if 0 in data.matrix.shape:
        raise InputError(f"{path} holds no numbers")
    if data.labels is not None and len(data.labels) != count:
        hint = " If the samples are in columns, use --transpose." if len(data.labels) == data.matrix.shape[1] else ""
        raise InputError(f"{path or data.name}: {count:,} samples, but {len(data.labels):,} labels.{hint}")
    if data.labels is not None and data.labels.dtype.kind == "f" and not np.isfinite(data.labels).all():
        raise InputError(f"{path or data.name}: sample {np.isfinite(data.labels).argmin()} has no finite label")
    return data


def as_dataset(table: Any) -> Dataset:
    """An array, a sparse matrix or a DataFrame, with the DataFrame's names."""
    from sklearn.utils import check_array

    try:
        matrix = check_array(
            unmasked(table), accept_sparse="csr", dtype=[np.float64, np.float32], ensure_all_finite=False
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"the data are no matrix of numbers: {error}") from None
    rows, columns = (list(map(str, axis)) or None for axis in getattr(table, "axes", ((), ())))
    return Dataset("the matrix", sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix, None, rows, columns)


def _feature_names(path: Path, count: int) -> list[str]:
    names = read_text(path).strip().splitlines()
    if len(names) != count:
        raise InputError(f"{path} has {len(names):,} lines, but the data have {count:,} features to name")
    return [name.strip() for name in names]


def _digits() -> Dataset:
    from sklearn.datasets import load_digits

    digits = load_digits()
    return Dataset("digits", digits.data, digits.target, image_shape=(8, 8))


def _read(path: Path, labels: str | None, key: str | None, header: bool | None, decimal: str | None) -> Dataset:
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    if path.is_dir():
        return _images(path)
    if path.name.lower().endswith(TABLES):
        table = read_table(path, labels, key, header, decimal)
        return Dataset(path.stem, **table._asdict())
    if path.name.lower().endswith(ARRAYS):
        return _choose(path, _variables(path), key, labels)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path} cannot be read: save it as .xlsx or 'CSV UTF-8', and give that file")
    raise InputError(f"{path}: expected a folder of images, or a file that ends in {', '.join(TABLES + ARRAYS)}")


def _variables(path: Path) -> dict[str, Any]:
    from scipy import io

    try:
        match path.suffix.lower():
            case ".npy" | ".npz":
                stored = np.load(path, allow_pickle=False)
                if isinstance(stored, np.ndarray):
                    return {"data": stored}
                with stored:
                    if not {"format", "shape", "data"} <= set(stored):
                        return dict(stored)
                return {"data": sparse.load_npz(path)}
            case ".mat":
                return {
                    name: value for name, value in io.loadmat(path, spmatrix=False).items() if not name.startswith("__")
                }
            case _:
                return {"data": io.mmread(path, spmatrix=False)}
    except NotImplementedError:
        raise InputError(f"{path}: MATLAB's format 7.3 cannot be read; save the file with -v7") from None
    except (
        *(OSError, EOFError, ValueError, TypeError, LookupError, OverflowError, MemoryError),
        *(zipfile.BadZipFile, zlib.error, io.matlab.MatReadError),
    ) as error:
        if "pickle" in str(error):
            raise InputError(f"{path} is not a plain NumPy array, and pickled objects are never loaded") from None
        raise InputError(f"{path} cannot be read as a {path.suffix} file: {error}") from None


def _choose(path: Path, variables: Mapping[str, Any], key: str | None, labels: str | None) -> Dataset:
    """The matrix and the labels among a file's variables."""
    listing = ", ".join(f"{name} {np.shape(value)}" for name, value in variables.items()) or "nothing"
    for name in (key, labels):
        if name is not None and name not in variables:
            raise InputError(f"{path} has no variable '{name}'; it holds {listing}")
    if key is None:
        shaped = [name for name, value in variables.items() if np.ndim(value) in (2, 3) and name != labels]
        wide = [name for name in shaped if sum(size > 1 for size in variables[name].shape) > 1] or shaped
        found = [name for name in wide if name.lower() in MATRIX_NAMES] or wide
        if len(found) != 1:
            hint = " Choose one with --key." if found else ""
            raise InputError(f"{path}: expected one matrix, or one 3-D stack of them, but it holds {listing}.{hint}")
        key = found[0]
    matrix = variables[key]
    if np.ndim(matrix) not in (2, 3) or matrix.dtype.kind not in "biuf" or 0 in matrix.shape:
        raise InputError(f"{path}: '{key}' is not a matrix of real numbers, but {matrix.dtype} of shape {matrix.shape}")
    if max(matrix.shape) > LONGEST:
        raise InputError(f"{path}: the matrix has shape {matrix.shape}; at most {LONGEST:,} rows or columns are read")
    if labels is None:
        vectors = (name for name, value in variables.items() if np.squeeze(value).ndim == 1 and name != key)
        labels = next((name for name in vectors if name.lower() in (*LABEL_NAMES, "y", "gnd")), None)
    truth = None if labels is None else _vector(variables[labels])
    lists = (_vector(value) for name, value in variables.items() if name.lower() in VOCABULARY_NAMES and name != key)
    words = next((one.tolist() for one in lists if one.dtype.kind == "U" and len(one) == matrix.shape[-1]), None)
    precision = np.float32 if matrix.dtype == np.float32 else np.float64
    if not sparse.issparse(matrix):
        shape = matrix.shape[1:] if matrix.ndim == 3 else None
        return Dataset(
            path.stem, matrix.reshape(len(matrix), -1).astype(precision), truth, None, None if shape else words, shape
        )
    try:
        if hasattr(matrix, "check_format"):  # loading trusts the indices, and compiled code would follow them
            matrix.check_format(full_check=True)
    except ValueError as error:
        raise InputError(f"{path}: the sparse matrix is damaged: {error}") from None
    return Dataset(path.stem, sparse.csr_array(matrix, dtype=precision), truth, None, words)


def _vector(variable: Any) -> Array:
    vector = dense(variable).ravel()
    if vector.dtype == object:  # a MATLAB cell array
        return np.array(["".join(map(str, np.ravel(cell))) for cell in vector])
    return vector


def _images(folder: Path) -> Dataset:
    """Grey levels as stored, a sample an image, labelled by subfolder."""
    from PIL import Image, ImageOps

    suffixes = {suffix for suffix, kind in Image.registered_extensions().items() if kind in Image.OPEN} - {
        ".eps",
        ".ps",
    }
    names = [
        (Path(parent) / name).relative_to(folder)
        for parent, _, files in os.walk(folder, followlinks=True)
        for name in files
        if Path(name).suffix.lower() in suffixes
    ]
    names = [name for name in names if not any(part.startswith((".", "__MACOSX")) for part in name.parts)]
    names.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.as_posix()))
    if not names:
        raise InputError(f"{folder} holds no images")
    images: list[Array] = []
    for name in names:
        try:
            with Image.open(folder / name) as image:
                images.append(np.asarray(ImageOps.exif_transpose(image).convert("F")))
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise InputError(f"{folder / name} cannot be read as an image: {error}") from None
        if images[-1].shape != images[0].shape:
            sizes = [f"{pixels.shape[1]} × {pixels.shape[0]}" for pixels in (images[-1], images[0])]
            raise InputError(f"{folder / name} is {sizes[0]} pixels, but {names[0]} is {sizes[1]}. All need one size.")
    classes = [name.parent.as_posix() for name in names]
    return Dataset(
        folder.resolve().name,
        np.reshape(images, (len(images), -1)),
        np.array(classes) if len(set(classes)) > 1 else None,
        [name.as_posix() for name in names],
        image_shape=images[0].shape,
    )

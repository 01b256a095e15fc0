"""workbench factorize [DATA] --rank K [--out DIR]"""

import json
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.cli.notes import notes
from workbench.cli.progress import progress

if TYPE_CHECKING:
    from workbench.nmf.results import Factorization

ESTIMATOR = (
    "loss",
    "solver",
    "init",
    "lambda_samples",
    "lambda_features",
    "n_neighbors",
    "n_clusters",
    "max_iter",
    "tol",
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        nargs="?",
        metavar="DATA",
        help="CSV, TSV, .xlsx, .npy, .npz, .mat, .mtx or a folder of images (default: scikit-learn's digits)",
    )
    add("--rank", type=int, metavar="K", help="the number of components (default: that of --fixed, or of classes)")
    add("--fixed", metavar="FILE", help="components to hold fixed, such as the components.csv of an earlier run")
    add(
        "--out",
        default="factorization",
        metavar="DIR",
        help="for the factors, labels and report (default: %(default)s)",
    )

    add = parser.add_argument_group("the data").add_argument
    add("--labels", metavar="NAME", help="a column, a variable or a file of true labels, to judge the clusters by")
    add("--features", metavar="FILE", help="the names of the features, such as words, one a line")
    add("--key", metavar="NAME", help="the variable or the sheet that holds the matrix")
    add("--header", action=BooleanOptionalAction, help="whether the first row is a header, where that is unclear")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or , where that is unclear")
    add("--transpose", action="store_true", help="the file has a sample in each column")
    add("--scale", choices=["none", "unit", "tfidf"], default="none", help="unit: samples of norm 1; tfidf: for text")
    add("--image-shape", type=_shape, metavar="HxW", help="draw the components as images of this height and width")
    add("--column-major", action="store_true", help="the pixels run down the columns, as MATLAB stores them")

    add = parser.add_argument_group("the fit", argument_default=SUPPRESS).add_argument
    add("--loss", choices=["euclidean", "kl"], help="squared error or Kullback-Leibler divergence (default: euclidean)")
    add(
        "--solver",
        choices=["monotone", "paper"],
        help="paper: the published update rules, which can fail (default: monotone)",
    )
    add(
        "--init",
        choices=["auto", "spectral", "svd", "random"],
        help="the start (default: a fit without the graphs, or spectral if --lambda-samples is set)",
    )
    add(
        "--lambda-samples",
        type=float,
        metavar="WEIGHT",
        help="of the sample graph; 0 turns it off (default: from the data)",
    )
    add(
        "--lambda-features",
        type=float,
        metavar="WEIGHT",
        help="of the feature graph; 0 turns it off (default: from the data)",
    )
    add("--neighbors", dest="n_neighbors", type=int, metavar="N", help="in both graphs (default: from the data's size)")
    add("--clusters", dest="n_clusters", type=int, metavar="N", help="how many to find (default: the rank)")
    add("--max-iter", type=int, metavar="N", help="the most iterations (default: 1000)")
    add("--tol", type=float, help="the relative progress of an iteration at which the fit ends")
    add("--seed", type=_seed, default=0, help="of the start and the clustering (default: %(default)s)")


def run(arguments: Namespace) -> int:
    given = vars(arguments)
    reading = {key: given[key] for key in ("labels", "key", "header", "decimal", "transpose", "features")}
    options = {
        key: given[key] for key in (*ESTIMATOR, "out", "fixed", "scale", "image_shape", "column_major") if key in given
    }
    with notes(), progress() as show:
        from workbench.nmf.data import read_data

        data = read_data(arguments.data, **reading)  # a mistake in it does not wait for scikit-learn and Numba to load

        from workbench.nmf.commands import factorize
        from workbench.nmf.scaling import looks_like_text

        found = factorize(data, arguments.rank, progress=show, random_state=arguments.seed, **options)
    if arguments.scale == "none" and looks_like_text(data.matrix):
        print("note: these look like counts of words, which cluster far better with --scale tfidf", file=sys.stderr)
    if arguments.json:
        print(json.dumps(_fields(found)))
    else:
        _describe(found)
        if arguments.rank is None and arguments.fixed is None:
            print("The rank is the number of different labels. --rank sets another.")
        print(f"Wrote the factors, the labels and {Path(arguments.out) / 'index.html'}")
    return 0


def _fields(found: "Factorization") -> dict[str, object]:
    model, (accuracy, nmi) = found.model, found.agreement or (None, None)
    return {
        "objective": model.objective_,
        "iterations": model.n_iter_,
        "labels": model.labels_.tolist(),
        "accuracy": accuracy,
        "nmi": nmi,
        "relative_error": found.relative_error,
        "missing": found.missing_count,
        "shape": found.data.matrix.shape,
    }


def _describe(found: "Factorization") -> None:
    from workbench.nmf.formats import number, percent

    data, model = found.data, found.model
    extras = {"sample names": data.sample_names, "feature names": data.feature_names, "labels": data.labels}
    read = ", ".join(name for name, value in extras.items() if value is not None)
    print(
        f"{data.name}: {data.matrix.shape[0]:,} samples by {data.matrix.shape[1]:,} features{read and f', with {read}'}"
    )
    if found.missing_count:
        print(f"Missing values: {found.missing_count:,}, left out of the fit and filled in. An empty cell is not 0.")
    fixed = f" ({found.fixed_count} fixed)" if found.fixed_count else ""
    error = percent(found.relative_error)
    print(f"Rank {model.n_components}{fixed}, {model.n_iter_:,} iterations, relative error {error}")
    print(f"Objective {number(model.objective_)} (at the start {number(model.objective_history_[0])})")
    if found.agreement:
        print(f"Accuracy {percent(found.agreement[0])}, NMI {percent(found.agreement[1])}")


def _shape(text: str) -> tuple[int, int]:
    height, _, width = text.lower().replace("×", "x").replace(",", "x").partition("x")
    try:
        return int(height), int(width)
    except ValueError:
        raise ArgumentTypeError(f"expected a height and a width, such as 32x32, not '{text}'") from None


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise ArgumentTypeError(f"expected a whole number from 0 to {2**32 - 1}, not '{text.strip()}'")
    return int(text)

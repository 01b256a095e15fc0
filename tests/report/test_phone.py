"""Every kind of page that is written to disk, at the width of a phone. The live pages are in test_serve.py."""

import browsers
import numpy as np
import pytest

from workbench import (
    audit_file,
    choose_rank,
    factorize,
    rank_report,
    rlct_bounds,
    rlct_report,
    run_experiments,
    worksheet,
)
from workbench.audit.explain.page import write_report
from workbench.files import publish
from workbench.report import render

LONG_NAME = "expression_of_a_gene_with_a_very_long_name_"
NOTES = r"""
\[(a + b + c + d)^2 = a^2 + b^2 + c^2 + d^2 + 2ab + 2ac + 2ad + 2bc + 2bd + 3cd\]
\[\frac{(a + b + c)^2 - (a - b - c)^2 + (a + b)^2 - (a - b)^2 + (b + c)^2 - (b - c)^2}{4} = 2ab + ac + bc\]
\[\oint_{\partial\Omega_{\mathrm{a\_long\_name\_without\_any\_space\_in\_it\_at\_all}}} \omega = 0\]
"""


def write_proofs(folder, given):
    publish(folder / "sample", render(given("findings"), ["html"]))
    publish(folder / "slips", render(given("slips"), ["html"]))


def write_audit(folder, _):
    (notes := folder / f"{LONG_NAME}.tex").write_text(NOTES, encoding="utf-8")
    write_report(audit_file(notes), folder)


def write_worksheets(folder, given):
    worksheet(given("slips_paper"), "slips/branches", blank="2", hints=True, out=folder)


def write_thresholds(folder, _):
    rlct_report(rlct_bounds(5, 5, 4, 2), folder / "bounds")
    rlct_report(rlct_bounds(2, 2, 2, 1), folder / "measured", measure=True, sweeps=20)


def counts():
    generator, truth = np.random.default_rng(0), np.arange(30) % 2
    return generator.poisson(500 * generator.gamma(2, 1, (2, 12))[truth]).astype(float), truth


def write_ranks(folder, _):
    for method in ("poisson", "held-out"):
        rank_report(choose_rank(counts()[0], method=method, max_rank=3), folder / method)


def write_factorizations(folder, _):
    X, truth = counts()
    rows = [f"{','.join(map(str, row))},{LONG_NAME}{label}" for row, label in zip(X, truth, strict=True)]
    header = ",".join([*(f"{LONG_NAME}{j}" for j in range(12)), "label"])
    (table := folder / f"{LONG_NAME}.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    factorize(table, 2, out=folder / "table")
    factorize(table, 2, out=folder / "images", image_shape=(3, 4))


def write_experiments(folder, _):
    X, truth = counts()
    np.savez(folder / f"{LONG_NAME}.npz", X=X, y=truth)
    run_experiments(folder, seeds=1, out=folder / "out")


WITH_FORMULAS = [write_proofs, write_audit, write_worksheets]
KINDS = [*WITH_FORMULAS, write_thresholds, write_ranks, write_factorizations, write_experiments]


@pytest.fixture(scope="module")
def written():
    return {}


@pytest.fixture
def pages(write, written, tmp_path_factory, request):
    if write not in written:
        write(folder := tmp_path_factory.mktemp("pages"), request.getfixturevalue)
        written[write] = sorted(folder.rglob("*.html"))
    assert written[write]
    return written[write]


@pytest.fixture(scope="module")
def in_chromium():
    with browsers.chromium() as browser:
        page = browser.new_page(viewport=browsers.PHONE)

        def overflows(file):
            page.goto(file.as_uri())
            return page.evaluate(browsers.OVERFLOWS)

        yield overflows


@pytest.fixture(scope="module")
def in_firefox():
    with browsers.firefox() as driver:

        def overflows(file):
            driver.get(file.as_uri())
            return driver.execute_script(f"return ({browsers.OVERFLOWS})()")

        yield overflows


@pytest.mark.parametrize("write", KINDS)
def test_nothing_overflows_in_chromium(pages, in_chromium):
    assert [(file.name, fault) for file in pages for fault in in_chromium(file)] == []


@pytest.mark.parametrize("write", WITH_FORMULAS)
def test_no_formula_overflows_in_firefox(pages, in_firefox):
    assert [(file.name, fault) for file in pages for fault in in_firefox(file)] == []


@pytest.mark.parametrize("browser", ["in_chromium", "in_firefox"])
def test_each_kind_of_overflow_is_noticed(browser, request, tmp_path):
    words = "some words " * 20
    (file := tmp_path / "bad.html").write_text(f"""<!doctype html><meta name="viewport" content="width=device-width">
        <p style="white-space: nowrap">{words}</p>
        <p style="overflow: auto"><math style="white-space: nowrap">{"<mi>x</mi>" * 200}</math></p>
        <p style="overflow: hidden; height: 1em">{words}</p>
        <svg width="100" height="30"><text y="20">{words}</text></svg>""")
    page, *faults = (fault.partition(":")[0] for fault in request.getfixturevalue(browser)(file))
    assert page.endswith("px wide") and faults == ["leaves its frame", "out of view", "cut off", "leaves its drawing"]

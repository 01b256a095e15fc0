"""Tables of counts in a report."""

from collections import Counter
from itertools import product

import pytest

from workbench import Paper
from workbench.derivation.findings import CountTable
from workbench.derivation.loading import load
from workbench.errors import InputError
from workbench.report.prose import Link
from workbench.report.tables import table_view
from workbench.report.view import Report


def test_a_table_counts_each_case(findings):
    table = Report(findings).papers[0].figures[1]
    assert table.link.text == "Table 1"
    assert [row[1:] for row in table.rows] == [("6", "5", "83.3%"), ("4", "2", "50.0%")]


def test_the_equality_of_proposition_5_1_is_counted_as_its_statement_has_it():
    points, equal = Counter(), Counter()
    for M, N, H in product(range(1, 13), repeat=3):
        for r, s, t in product(range(H if min(M, N) >= H else 0), range(H + 1), range(H + 1)):
            α, β = H - r + M - N, H - r - M + N
            if s + t <= H - r:
                case = 0 if β < 0 else 1 if α < 0 else 3 if 2 * s > α else 4 if 2 * t > β else 2
                points[case] += 1
                equal[case] += t == 0 if β < 0 else s == 0 if α < 0 else 2 * s <= α + 1 and 2 * t <= β + 1
    library = load(["rlct-nmf/proposition-5.1"])[0]
    (table,) = (figure for paper in library.papers for figure, _ in paper.figures if isinstance(figure, CountTable))
    rows = table_view(table, Link("Table 1", "index"), library.equations).rows
    assert [(row.points, row.holding) for row in rows] == [(f"{points[i]:,}", f"{equal[i]:,}") for i in range(5)]


@pytest.mark.parametrize(
    ("cases", "over", "cause"),
    [
        ({}, {"m": range(3)}, "one or more cases"),
        ({"all": "m >= n"}, {"m": range(3)}, "needs a range for n"),
        ({"all": "m >= 0"}, {"m": [1, 2]}, "a range for each variable"),
        ({"all": "m >= 0"}, {"m": range(10**30)}, "at most"),
    ],
)
def test_a_bad_table_names_its_cause(cases, over, cause):
    with pytest.raises(InputError, match=cause):
        Paper("p", integers="m, n").table("Caption.", cases, "even(m)", over=over)

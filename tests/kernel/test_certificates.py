"""Certificates that must fail. Run this file with a count for a longer fuzz."""

import json
import subprocess
import sys
from random import Random

import pytest

from workbench.kernel.certificates import Rejected, check
from workbench.kernel.evaluation import standing
from workbench.notation import read_claim
from workbench.prover import decide

# Hypothesis, a goal that follows from it, and a goal close to it that does not. m and n are integers.
NEIGHBOURS = [
    ("x >= 0", "x^2 + x >= 0", "x^2 + x > 0"),
    ("x = x", "n^2 >= n", "x^2 >= x"),
    ("x = x", "floor(n/2)*ceil(n/2) = floor(n^2/4)", "floor(n/2)*ceil(n/2) = ceil(n^2/4)"),
    ("x > 0", "x + 1/x >= 2", "x + 1/x > 2"),
    ("x >= 0", "x/(x + 1) < 1", "(x - 1)/x < 1"),
    ("m > 0", "mod(n, m) < m", "mod(n, m) < m - 1"),
    ("n >= 0", "2^n > n", "2^n > n + 1"),
    ("n >= 0", "sum(k, 1, n, k) = n*(n + 1)/2", "sum(k, 1, n, k) = n*(n - 1)/2"),
    ("x = x", "max(m, n) + min(m, n) = m + n", "max(m, n) - min(m, n) = m - n"),
    ("x >= 1", "sqrt(x) <= x", "sqrt(x) < x"),
]
ODDITIES = [
    0,
    1,
    -1,
    2,
    10**30,
    True,
    None,
    0.5,
    "0",
    "-1",
    "1/0",
    "1e999999999",
    "=",
    ">=",
    ">",
    [],
    [[]],
    {},
    "cases",
]


def claim(goal, *hypotheses):
    return read_claim(goal, integers="m n", reals="x", assume=hypotheses)[0]


def certificate(*lines, atoms=(["real", [], "x"],)):
    return {"format": 1, "terms": list(atoms), "atoms": list(range(len(atoms))), "lines": list(lines)}


ONE, X = [["1"]], [["1", 0]]


def test_a_certificate_written_out():
    # x > 1 and, were the goal false, -x >= 0: their sum is -1 > 0.
    lines = ["given", 1], ["denial"], ["sum", [["1", ONE, [0]], ["1", ONE, [1]]], []]
    assert check(claim("x > 0", "n > 5", "x > 1"), certificate(*lines)) == {1}


@pytest.mark.parametrize(
    ("goal", "lines"),
    [
        ("x > 0", []),
        ("x > 0", [["denial"]]),
        ("x > 0", [["sum", [["-1", ONE, []]], []]]),  # a negative weight
        ("x > 0", [["sum", [["0", ONE, []]], []]]),  # 0 > 0
        ("x > 0", [["sum", [["1", [], []]], []]]),  # a square need not be positive
        ("x > 0", [["denial"], ["sum", [["1", X, []]], [[X, 0]]]]),  # an inequality as an equation
        ("x != 0", [["denial"], ["sum", [["1", X, []]], [[[["-1", 0]], 0]]]]),  # x² - x² is only >= 0
        ("x^2 >= x", [["denial"], ["consecutive", X], ["sum", [["1", ONE, [0]], ["1", ONE, [1]]], []]]),
        ("x = 0", [["denial"], ["part", 0, 0], ["part", 0, 1], ["sum", [["1", ONE, [1]], ["1", ONE, [2]]], []]]),
        ("x = 0", [["denial"], ["case", 0, 0], ["case", 0, 1], ["sum", [["1", ONE, [1]], ["1", ONE, [2]]], []]]),
        (
            "x = 0",  # two cases that clash with each other close neither
            [
                ["denial"],
                ["case", 0, 0],
                ["case", 0, 1],
                ["sum", [["1", ONE, [1]], ["1", ONE, [2]]], []],
                ["cases", 0, [3, 3]],
            ],
        ),
        ("x = 0", [["denial"], ["cases", 0, []]]),
        ("x = 0", [["cases", 0, []]]),
        ("x = 0", [["given", 0]]),
        ("x = 0", [["law", "nothing", []]]),
    ],
)
def test_a_forgery_is_rejected(goal, lines):
    with pytest.raises(Rejected):
        check(claim(goal), certificate(*lines))


def test_a_later_format_is_refused():
    true = claim("x^2 >= 0")
    with pytest.raises(Rejected, match="format 3"):
        check(true, decide(true).certificate | {"format": 3})


def mutated(text, random):
    document = json.loads(text)
    for _ in range(random.randint(0, 3)):
        places, stack = [], [document]
        while stack:
            node = stack.pop()
            keys = list(node) if isinstance(node, dict) else range(len(node))
            places += [(node, key) for key in keys]
            stack += [node[key] for key in keys if isinstance(node[key], list | dict)]
        (node, key), (other, other_key) = random.choice(places), random.choice(places)
        if random.random() < 0.15:
            del node[key]
        elif type(node[key]) is int and random.random() < 0.6:
            node[key] += random.choice([-2, -1, 1])
        else:
            node[key] = json.loads(json.dumps(random.choice([other[other_key], random.choice(ODDITIES)])))
    return document


@pytest.mark.parametrize(("hypothesis", "true", "false"), NEIGHBOURS)
def test_no_variation_of_a_proof_proves_its_false_neighbour(hypothesis, true, false, count=100):
    true, false, random = claim(true, hypothesis), claim(false, hypothesis), Random(0)
    assert standing(false, decide(false).witness) in ("false", "undefined")
    text = json.dumps(decide(true).certificate)
    check(true, json.loads(text))
    for _ in range(count):
        with pytest.raises(Rejected):
            check(false, mutated(text, random))


def test_the_kernel_imports_only_the_standard_library():
    script = """
import importlib, pkgutil, sys
before = set(sys.modules)
import workbench.kernel as kernel
for module in pkgutil.iter_modules(kernel.__path__):
    importlib.import_module("workbench.kernel." + module.name)
print(*{name.split(".")[0] for name in set(sys.modules) - before} - set(sys.stdlib_module_names))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["workbench"]


if __name__ == "__main__":
    for neighbours in NEIGHBOURS:
        test_no_variation_of_a_proof_proves_its_false_neighbour(*neighbours, int(sys.argv[1]) // len(NEIGHBOURS))

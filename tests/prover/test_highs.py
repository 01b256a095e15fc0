"""The prover shares HiGHS with the program that calls it."""

import subprocess
import sys

import pytest

PROGRAM = """
import sys, highspy, workbench

def solve():
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 2)
    highs.addVar(0, 1)
    print(highs.run().name)

def prove():
    print(workbench.prove("x y z + 2 >= x + y + z", assume=["x >= 1", "y >= 1", "z >= 1"]).evidence)

for name in sys.argv[1:]:
    globals()[name]()
"""


@pytest.mark.parametrize("order", [("solve", "prove", "solve"), ("prove", "solve", "prove")])
def test_neither_spoils_the_others_runs(order):
    done = subprocess.run([sys.executable, "-c", PROGRAM, *order], capture_output=True, text=True, check=True)
    assert done.stdout.split() == [{"solve": "kOk", "prove": "certificate"}[name] for name in order]

import os
import subprocess
import sys

# Numba tries each folder by making a temporary file in it. Permissions would not stop a test that runs as root.
READ_ONLY = """
import tempfile

def refuse(*arguments, **options):
    raise PermissionError("read-only file system")

tempfile.TemporaryFile = refuse

import numba
import numpy as np
import pytest

import workbench.rlct.measurement
from workbench.cli import main
from workbench.nmf.neighbours import approximately_nearest

with pytest.raises(RuntimeError, match="cannot cache"):
    numba.njit(main, cache=True)
assert approximately_nearest(np.array([[1, 0], [0.8, 0.6], [0, 1]]), 1, 0)[0].tolist() == [[1], [0], [1]]
raise SystemExit(main(["factorize"]))
"""


def test_no_folder_for_the_cache_is_needed(tmp_path):
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    run = subprocess.run([sys.executable, "-c", READ_ONLY], cwd=tmp_path, env=one_thread, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    assert (tmp_path / "factorization/index.html").exists()

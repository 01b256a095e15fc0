"""Proofs as tests: `pytest --workbench paper.py`.

pytest loads this wherever the workbench is installed, so it only adds its options until one of them is used.
"""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    meaning = "proof files, or folders of them, to check with a test for each result"
    parser.getgroup("workbench").addoption("--workbench", action="append", metavar="PATH", help=meaning)
    parser.addini("workbench_proofs", f"{meaning}, when no paths are given on the command line", type="paths")


def pytest_configure(config: pytest.Config) -> None:
    paths = [config.invocation_params.dir / path for path in config.getoption("workbench") or ()]
    if not paths and config.args_source != pytest.Config.ArgsSource.ARGS:
        paths = config.getini("workbench_proofs")
    if paths:
        from workbench.teaching.testing import Proofs

        config.pluginmanager.register(Proofs(paths))

"""Imports flow one way, and importing simnet loads nothing heavy."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import simnet

PACKAGE = Path(simnet.__file__).parent
ORDER = [
    *("networkx_info", "core", "tables", "datasets", "normalization", "similarity", "engine"),
    *("sparsification", "build", "community", "layout", "evaluation", "export", "plot", "report"),
    *("study", "sklearn", "networkx_backend", "cli", "__main__"),
]
MODULES = sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"})


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", ORDER)
def test_a_package_imports_only_from_those_before_it(package):
    allowed = {"__version__", *ORDER[: ORDER.index(package) + 1]}
    for path in MODULES:
        if path.relative_to(PACKAGE).parts[0].removesuffix(".py") == package:
            used = {name.split(".")[1] for name in imports_of(path) if name.startswith("simnet.")}
            assert used <= allowed, path


def test_every_package_has_a_place_in_the_order():
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in MODULES} == set(
        ORDER
    )


def test_cuda_is_imported_in_one_file():
    users = [
        path.name for path in MODULES if any("numba_cuda" in name for name in imports_of(path))
    ]
    assert users == ["cuda.py"]


def test_importing_simnet_loads_nothing_heavy():
    code = "import sys, simnet; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "numba", "scipy", "networkx"} & set(loaded)


def test_every_public_name_loads():
    assert all(getattr(simnet, name) is not None for name in simnet.__all__)

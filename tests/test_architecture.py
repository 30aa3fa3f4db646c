"""Imports flow one way and never in a circle, and importing simnet loads nothing heavy."""

import ast
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import networkx as nx
import pytest

import simnet

PACKAGE = Path(simnet.__file__).parent
ORDER = [
    *("networkx_info", "core", "tables", "datasets", "similarity", "engine", "normalization"),
    *("sparsification", "build", "evaluation", "description", "community", "layout", "export"),
    *("study", "saved", "plot", "report", "sklearn", "networkx_backend"),
    # "simnet" itself, whose names load on first use and come from all of the above.
    *("", "cli", "__main__"),
]
#: A result's convenience method may import from a later package, inside the method.
CONVENIENCES = {"Study.write_report", "Discovery.write_report"}


def sources(package):
    """The syntax tree of each module, by its dotted name."""
    return {
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): ast.parse(path.read_text(encoding="utf-8"))
        for path in package.rglob("*.py")
    }


def imports_of(node, scope=()):
    """Every name that is imported, also inside functions and for type checkers."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, ".".join(scope)) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert node.level == 0, "imports are absolute"
        yield from ((f"{node.module}.{alias.name}", ".".join(scope)) for alias in node.names)
    elif isinstance(node, ast.ClassDef | ast.FunctionDef):
        scope = (*scope, node.name)
    for child in ast.iter_child_nodes(node):
        yield from imports_of(child, scope)


def place(module):
    return ORDER.index([*module.split("."), ""][1])


def import_graph(modules):
    """Which module imports which, but for the conveniences' imports from later packages."""
    graph = nx.DiGraph()
    for module, tree in modules.items():
        for name, scope in imports_of(tree):
            target = name if name in modules else name.rpartition(".")[0]
            if target not in modules or name == "simnet.__version__":
                continue
            if scope not in CONVENIENCES or place(target) <= place(module):
                graph.add_edge(module, target)
    return graph


def circles(modules):
    graph = import_graph(modules)
    return [sorted(knot) for knot in nx.strongly_connected_components(graph) if len(knot) > 1]


def upward_imports(modules):
    return [edge for edge in import_graph(modules).edges if place(edge[1]) > place(edge[0])]


def planted(**files):
    return {
        f"simnet.{name.replace('__', '.')}": ast.parse(text) for name, text in files.items()
    } | {"simnet": ast.parse("")}


MODULES = sources(PACKAGE)


def test_every_package_has_a_place_in_the_order():
    assert {place(module) for module in MODULES} == set(range(len(ORDER)))


def test_a_package_imports_only_from_those_before_it():
    assert upward_imports(MODULES) == []


def test_no_files_import_each_other_in_a_circle():
    assert circles(MODULES) == []


@pytest.mark.parametrize(
    "closing",
    [
        "from simnet.core.a import x",
        "from simnet.core import a",
        "import simnet.core.a",
        "def f():\n from simnet.core.a import x",
        "if TYPE_CHECKING:\n from simnet.core.a import X",
        "class Study:\n def write_report(self):\n  from simnet.core.a import x",
    ],
)
def test_a_planted_circle_is_found(closing):
    chain = {"core__a": "from simnet.core.b import y", "core__b": "from simnet.core.c import z"}
    assert circles(planted(**chain, core__c="")) == []
    assert circles(planted(**chain, core__c=closing)) == [
        ["simnet.core.a", "simnet.core.b", "simnet.core.c"]
    ]


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("class Study:\n def write_report(self):\n  import simnet.report", True),
        ("class Study:\n def __repr__(self):\n  import simnet.report", False),
        ("def write_report():\n import simnet.report", False),
        ("import simnet as sn", False),
    ],
)
def test_only_a_convenience_may_import_from_a_later_package(text, allowed):
    assert (upward_imports(planted(study=text, report="")) == []) == allowed


def test_no_two_classes_have_one_name():
    homes = defaultdict(list)
    for module, tree in MODULES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def test_cuda_is_imported_in_one_file():
    users = [
        module
        for module, tree in MODULES.items()
        if any("numba_cuda" in name for name, _ in imports_of(tree))
    ]
    assert users == ["simnet.engine.gpu.cuda"]


def loaded_by(code):
    program = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_importing_simnet_loads_nothing_heavy():
    assert not {"numpy", "pandas", "numba", "scipy", "networkx"} & loaded_by("import simnet")


def test_drawing_does_not_load_the_engine():
    assert not {"numba", "simnet.engine"} & loaded_by("import simnet.plot, simnet.report")


def test_every_public_name_loads():
    assert all(getattr(simnet, name) is not None for name in simnet.__all__)

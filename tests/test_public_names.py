"""Every public function and class explains its parameters, and has an example that can be pasted.

That the examples give what they show is checked where they stand, as doctests.
"""

import ast
import builtins
import doctest
import inspect
import re
from dataclasses import is_dataclass
from importlib import import_module
from pathlib import Path

import pytest

import simnet

MOST_POSITIONAL = 5


def public_names():
    """The functions and classes that simnet and its public packages list in ``__all__``."""
    found = {}
    listed = [getattr(simnet, name) for name in simnet.__all__]
    for module in [simnet, import_module("simnet.export"), *filter(inspect.ismodule, listed)]:
        for name in module.__all__:
            own = getattr(module, name)
            if inspect.isfunction(own) or inspect.isclass(own):
                found.setdefault(own, f"{module.__name__}.{name}")
    return found


every_name = pytest.mark.parametrize("own", public_names(), ids=public_names().get)


def parameters_of(own):
    if inspect.isclass(own) and issubclass(own, Exception):
        return []
    parameters = inspect.signature(own).parameters.values()
    return [parameter for parameter in parameters if not parameter.name.startswith("_")]


def sections(own):
    """A numpydoc docstring's sections by title. A class does not inherit them."""
    _, *parts = re.split(r"\n\n(\w+)\n-{3,}\n", inspect.cleandoc(own.__doc__ or ""))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def entries(section):
    lines = (line.partition(" : ")[0] for line in section.splitlines() if line[:1].strip())
    return {name for line in lines for name in line.split(", ")}


def is_result(own):
    """Results are made by simnet, so their fields are described as Attributes."""
    return is_dataclass(own) and "Parameters" not in sections(own) and "Attributes" in sections(own)


def undefined_names(code):
    nodes = list(ast.walk(ast.parse(code)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    defined = {name.id for name in names if isinstance(name.ctx, ast.Store)} | set(dir(builtins))
    for node in nodes:
        if isinstance(node, ast.alias):
            defined.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler):
            defined.add(node.name)
        elif isinstance(node, ast.arg):
            defined.add(node.arg)
    return {name.id for name in names} - defined


@every_name
def test_every_parameter_is_explained(own):
    names = {parameter.name for parameter in parameters_of(own)}
    if is_result(own):
        assert names <= entries(sections(own)["Attributes"])
    else:
        assert names == entries(sections(own).get("Parameters", ""))


@every_name
def test_there_is_an_example_that_imports_all_it_uses(own):
    examples = doctest.DocTestParser().get_examples(sections(own).get("Examples", ""))
    assert examples
    assert undefined_names("".join(example.source for example in examples)) == set()


def test_an_example_that_leans_on_its_module_or_on_pytest_is_found():
    code = "import numpy as np\npath = getfixture('tmp_path')\nevaluate(np.ones(3), path)"
    assert undefined_names(code) == {"getfixture", "evaluate"}


def test_options_after_the_first_few_are_keyword_only():
    counts = {
        name: sum(one.kind != one.KEYWORD_ONLY for one in parameters_of(own))
        for own, name in public_names().items()
        if not is_result(own)
    }
    assert [name for name, count in counts.items() if count > MOST_POSITIONAL] == []


def test_every_module_says_what_it_is_for():
    paths = Path(simnet.__file__).parent.rglob("*.py")
    assert [path for path in paths if not ast.get_docstring(ast.parse(path.read_bytes()))] == []

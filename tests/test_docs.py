"""Every Python example in the README and the manual runs, and the manual names every method."""

import re
from pathlib import Path

import pytest

from simnet.community import COMMUNITIES
from simnet.layout import LAYOUTS
from simnet.normalization import NORMALIZATIONS
from simnet.similarity import SIMILARITIES
from simnet.sparsification import SPARSIFIERS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": __name__}
    for example in examples(page):
        exec(compile(example, str(page), "exec"), names)


@pytest.mark.parametrize(
    ("family", "page"),
    [
        (NORMALIZATIONS, "normalizations"),
        (SIMILARITIES, "similarities"),
        (SPARSIFIERS, "sparsifiers"),
        (COMMUNITIES, "communities"),
        (LAYOUTS, "layouts"),
    ],
)
def test_every_method_is_in_the_manual(family, page):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    assert [method.name for method in family if not re.search(f"`{method.name}[`:]", text)] == []

"""What a paper must say of a study: its methods in prose, and what repeats it."""

import platform
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from simnet import __version__
from simnet.core.errors import SimnetError, counted
from simnet.core.methods import Family, Method
from simnet.core.table import Table
from simnet.report.tables import cell, present
from simnet.study.compare.result import Study

_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "igraph")
_AXES = ("normalizations", "similarities", "sparsifiers")
_CRITERIA = {
    "separation": "separation: the share of a row's neighbours that are in its own category, "
    "rescaled so that chance is 0 and perfect is 1, and averaged within and then across categories",
    "category_modularity": "the weighted modularity of the categories, within each similarity",
    "agreement": "how well the other choices reproduce their communities, without using categories",
}


def methods_paragraph(study: Study) -> str:
    """Describe a study and its result in a paragraph that can be pasted into a paper.

    Parameters
    ----------
    study
        What ``compare`` returned.

    Examples
    --------
    >>> import simnet as sn
    >>> study = sn.compare(sn.datasets.wine(), normalizations="spn")
    >>> print(sn.report.methods_paragraph(study))
    Similarity networks were built with simnet ... from 178 rows of 13 features, in 3 categories...
    """
    return " ".join([*_design(study), *_inference(study), _result(study)])


def _design(study: Study) -> Iterator[str]:
    source, settings = study.source, study.settings
    size = f"{counted(len(source), 'row')} of {counted(len(source.features), 'feature')}"
    if count := len(study.per_category):
        size += f", in {count:,} categories"
    yield f"Similarity networks were built with simnet {__version__} from {size}."
    if source.gaps.any():
        yield from missing_values(source, settings["missing"])
    axes = [
        f"{counted(len(methods), noun, plural)} ({'; '.join(methods)})"
        for noun, plural in [("normalization", "normalizations"), ("similarity", "similarities")]
        for methods in [settings[plural]]
    ]
    yield f"We compared {' and '.join(axes)}; see Benatti and Costa (2024)."
    rules = settings["sparsifiers"]
    rule = _defined(study, rules[0]) if len(rules) == 1 else f"each of {'; '.join(rules)}"
    yield f"Edges were chosen by {rule}, with an {settings['search']} search."
    if settings["group"] is not None:
        yield f"Rows of one sampling unit{_named(settings['group'])} were never joined."
    if settings["within"] is not None:
        yield f"Each stratum{_named(settings['within'])} was normalized, joined and permuted apart."
    if skipped := len(study.skipped):
        yield f"{skipped:,} of the combinations could not be applied to these data."


_FILLERS = {
    "neighbours": "the mean of the 7 most similar rows that had them",
    "median": "the feature's median",
    "zero": "0",
}


def missing_values(source: Table, missing: str) -> Iterator[str]:
    from simnet.normalization import fit_normalization

    width, lacking = len(source.features), source.gaps
    if empty := width - len(fit_normalization(source, "none", missing=missing).features):
        yield f"{counted(empty, 'feature')} had no value and took no part."
    if blank := int((lacking == width).sum()):
        yield f"{counted(blank, 'row')} had no value and got no edges."
    if filled := int((lacking[lacking < width] - empty).sum()):
        filler = _FILLERS[missing]
        which = "Other missing" if empty or blank else "Missing"
        yield f"{which} values ({filled:,}) were replaced by {filler}."


def _inference(study: Study) -> Iterator[str]:
    settings = study.settings
    yield f"The choices were ranked by {_CRITERIA.get(study.score, study.score)}."
    yield from (remark for remark in study.remarks if "compared on a sample" in remark)
    if not present(study.p_value):
        return
    units = "rows, taken as independent" if settings["group"] is None else "whole sampling units"
    yield (
        f"Confidence intervals and ties come from a paired jackknife over {units}, "
        "on the fixed graphs; ties allow for multiple comparisons with the best."
    )
    test = f"The best score was tested against the best of each of {settings['permutations']:,} "
    test += f"permutations of the categories (seed {settings['rng']}), which allows for the search"
    several = study.score != "separation" and study.table["similarity"].nunique() > 1
    yield test + (", with Bonferroni's correction across similarities." if several else ".")


def _result(study: Study) -> str:
    def scored(rank: int, *more: str) -> str:
        row = study.table.iloc[rank]
        notes = [f"95% CI {cell(row['low'])} to {cell(row['high'])}"] if present(row["low"]) else []
        within = "; ".join([*notes, *more])
        return cell(row[study.score]) + (f" ({within})" if within else "")

    best = study.table.iloc[0]
    choice = f"{_defined(study, best['normalization'])} with "
    choice += _defined(study, best["similarity"])
    if len(study.settings["sparsifiers"]) > 1:
        choice += f" on {best['sparsifier']} graphs"
    test = [f"p = {study.p_value:.2g}"] if present(study.p_value) else []
    text = f"The best choice was {choice}, which scored {scored(0, *test)}"
    if study.usual:
        text += f", against {scored(study.usual)} for standardization with Euclidean distance"
    if test and (ties := int(study.table["tied_with_best"].iloc[1:].sum())):
        text += f"; {counted(ties, 'other choice was', 'other choices were')} tied with the best"
    return text + "."


def glossary(study: Study) -> dict[str, str]:
    """Say what each of a study's method strings means, in the first sentence of its summary."""
    from simnet.normalization import NORMALIZATIONS
    from simnet.similarity import SIMILARITIES
    from simnet.sparsification import SPARSIFIERS

    eponyms = {similarity.name for similarity in SIMILARITIES}

    def meaning(step: Method) -> str:
        text = step.summary().replace("``", "").partition(". ")[0].rstrip(".")
        if "^d" in text and "d=" not in str(step):
            text += " with d = 1"
        return text if text.partition(" ")[0].lower() in eponyms else text[:1].lower() + text[1:]

    families: list[Family[Any]] = [NORMALIZATIONS, SIMILARITIES, SPARSIFIERS]
    meanings = {}
    for family, axis in zip(families, _AXES, strict=True):
        for name in study.settings[axis]:
            # A user's own function has a name, and no method string.
            with suppress(SimnetError):
                method = family.parse(name)
                steps = getattr(method, "steps", None) or getattr(method, "parts", [method])
                meanings[name] = "; then ".join(map(meaning, steps))
    return meanings


def _defined(study: Study, name: str) -> str:
    meaning = glossary(study).get(name)
    return f"{name} ({meaning})" if meaning else name


def _named(column: object) -> str:
    return f" (column “{column}”)" if isinstance(column, str) else ""


def versions() -> dict[str, str]:
    """The versions of what a study's numbers depend on."""
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"simnet": __version__, "Python": platform.python_version(), **libraries}

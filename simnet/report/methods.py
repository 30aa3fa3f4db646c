"""What a paper must say of a study: its methods in prose, and what repeats it."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

from simnet import __version__
from simnet.core.errors import counted, in_words
from simnet.core.methods import Method
from simnet.core.table import Table
from simnet.report.phrases import cited, measurements, phrase, steps_of
from simnet.report.tables import cell, present
from simnet.study.compare.result import Study

_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "igraph")
_CRITERIA = {
    "separation": "separation, the share of a row's neighbours that are in its own category, "
    "rescaled so that chance is 0 and perfect is 1, and averaged within and then across categories",
    "category_modularity": "the weighted modularity of the categories, within each similarity",
    "agreement": "how well the others reproduced their communities, without using categories",
}
# More methods than this are counted, and left to the table of results.
_MOST_NAMED = 3


def sentences(study: Study) -> list[str]:
    """A study's methods paragraph."""
    return [*_sample(study), *_choices(study), *_inference(study), *_results(study)]


def _sample(study: Study) -> Iterator[str]:
    source, settings, design = study.source, study.settings, study.design
    size = f"{counted(len(source), 'row')} of {measurements(source)}"
    if count := len(study.per_category):
        size += f", in {count:,} categories"
    yield f"Similarity networks were built with simnet {__version__} from {size}."
    if source.gaps.any():
        yield from missing_values(source, settings["missing"])
    if design.get("depth"):
        why = "Counts"
        if settings["depth"] is None:
            why = f"To allow for unequal totals (p = {design['totals_p_value']:.2g}), counts"
        text = f"{why} were rarefied to {design['depth']:,} per row"
        if shallow := design["shallow_rows"]:
            text += f", and {counted(shallow, 'row')} that fell short of this depth "
            text += f"{'was' if shallow == 1 else 'were'} excluded"
        yield f"{text}."
    if shown_by := design.get("replicates_shown_by"):
        sets = f"{design['units']:,} sets of replicates"
        yield f"From {shown_by} we inferred {sets}, and never joined two rows of one set."
    elif _has_replicates(study):
        yield f"Rows of one sampling unit{_named(settings['group'])} were never joined."
    if settings["within"] is not None:
        yield f"Each stratum{_named(settings['within'])} was normalized, joined and permuted apart."


def _has_replicates(study: Study) -> bool:
    named = study.settings["group"] not in (None, "none")
    return named or bool(study.design.get("replicates_shown_by"))


def _choices(study: Study) -> Iterator[str]:
    def named(role: str) -> str:
        return in_words([phrase(role, name) for name in study.tried(role)])

    tried = [phrase(role, n) for role in ("normalization", "similarity") for n in study.tried(role)]
    is_cited = any(cited(one) != one for one in tried)
    we = "Following Benatti and Costa (2024), we" if is_cited else "We"
    plurals = {"normalization": "normalizations", "similarity": "similarities"}
    axes = " and ".join(counted(len(study.tried(role)), role, plurals[role]) for role in plurals)
    pairs = len(study.table.drop_duplicates(list(plurals)))
    kinds = len(study.tried("sparsifier"))
    graphs = named("sparsifier") if kinds <= _MOST_NAMED else f"{kinds:,} kinds of graph"
    yield (
        f"{we} scored {counted(pairs, 'combination')} of {axes} "
        f"on {graphs}, found by an {study.settings['search']} search."
    )
    for role, plural in plurals.items():
        if (count := len(study.tried(role))) <= _MOST_NAMED:
            yield f"The {f'{role} was' if count == 1 else f'{plural} were'} {named(role)}."
    if skipped := len(study.skipped):
        yield f"{counted(skipped, 'choice')} gave no edges or could not be applied to these data."
    yield f"The choices were ranked by {_CRITERIA.get(study.score, study.score)}."
    yield from (remark for remark in study.remarks if "compared on a sample" in remark)
    if study.design.get("scored_rows") != study.design.get("rows"):
        yield (
            f"This was estimated from the nearest neighbours of {study.design['scored_rows']:,} "
            "rows, sampled evenly from the categories."
        )
    if "at_equal_edges" in study.table:
        yield "The others were compared with the best at its number of edges."
    if _learns(study):
        yield (
            "Where features were weighted by their relevance (η²), each pair of rows was measured "
            "with weights learnt from a part of the data that held neither row."
        )


def _learns(study: Study) -> bool:
    return bool(study.table["normalization"].str.contains("relevance").any())


def _inference(study: Study) -> Iterator[str]:
    settings, design = study.settings, study.design
    if design.get("no_test"):
        yield f"No test was made, since {design['no_test']}."
    if study.p_value is None:
        return
    units = "whole sampling units" if _has_replicates(study) else "rows, taken as independent"
    yield (
        f"Confidence intervals and ties came from a paired jackknife over {units}, "
        "with allowance for multiple comparisons with the best."
    )
    test = "To allow for the search, the best score was tested against the best of each of "
    test += f"{settings['permutations']:,} permutations of the categories (seed {settings['rng']})"
    if design["shuffled_units"] < design["units"]:
        test += f" among {design['shuffled_units']:,} runs of adjacent, similar rows"
    several = study.score != "separation" and study.table["similarity"].nunique() > 1
    yield test + (", with Bonferroni's correction across similarities." if several else ".")
    if _learns(study):
        yield "Learnt weights were tested on the half of the data that had not given them."


def _results(study: Study) -> Iterator[str]:
    best, name = study.table.iloc[0], study.score.replace("_", " ")
    choice = phrase("similarity", best["similarity"])
    choice += f" after {phrase('normalization', best['normalization'])}" * (
        best["normalization"] != "none"
    )
    if len(study.settings["sparsifiers"]) > 1:
        choice += f", on {phrase('sparsifier', best['sparsifier'])}"
    score = cell(best[study.score])
    if study.p_value is not None:
        score += f" (95% CI {cell(best['low'])} to {cell(best['high'])}; p = {study.p_value:.2g})"
    text = f"Their highest {name}, {score}, was that of {choice}"
    usual = study.design.get("usual_score")
    if usual is not None and study.usual != 0:
        text += f"; Euclidean distance after standardization gave {cell(usual)}"
    yield f"{text}."
    if study.p_value is None:
        return
    if ties := int(study.table["tied_with_best"].iloc[1:].sum()):
        yield f"{counted(ties, 'other choice was', 'other choices were')} not significantly worse."
    analysis = study.permanova.loc["best"]
    if present(analysis["p_value"]):
        rows = f" on {analysis['rows']:,} rows" * bool(analysis["rows"] < study.design["rows"])
        yield (
            f"Under the best choice, PERMANOVA (Anderson 2001){rows} gave R² = "
            f"{cell(analysis['r_squared'])} (F = {cell(analysis['f'], ',.2f')}, p = "
            f"{analysis['p_value']:.2g}), and the test of equal dispersion (Anderson 2006) p = "
            f"{analysis['dispersion_p_value']:.2g}."
        )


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


def glossary(study: Study) -> dict[str, str]:
    """Say what each of a study's method strings means, in the first sentence of its summary."""
    from simnet.similarity import SIMILARITIES

    eponyms = {similarity.name for similarity in SIMILARITIES}

    def meaning(step: Method) -> str:
        text = step.summary().replace("``", "").partition(". ")[0].rstrip(".")
        if "^d" in text and "d=" not in str(step):
            text += " with d = 1"
        return text if text.partition(" ")[0].lower() in eponyms else text[:1].lower() + text[1:]

    roles = ("normalization", "similarity", "sparsifier")
    tried = {name: steps_of(role, name) for role in roles for name in study.tried(role)}
    return {name: "; then ".join(map(meaning, steps)) for name, steps in tried.items() if steps}


def _named(column: object) -> str:
    return f" (column “{column}”)" if isinstance(column, str) else ""


def versions() -> dict[str, str]:
    """The versions of what a study's numbers depend on."""
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"simnet": __version__, "Python": platform.python_version(), **libraries}

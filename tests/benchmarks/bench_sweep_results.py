"""The steps for counts and wide tables, and what is done with a result, beside the alternatives."""

from functools import partial

import numpy as np

import simnet as sn
from tests.benchmarks.bench_fields import blanked, imputed
from tests.benchmarks.bench_sweep_graphs import as_igraph
from tests.benchmarks.sweep import on_every_shape


@on_every_shape
def sweep_steps(case):
    from skbio.stats import subsample_counts
    from sklearn.decomposition import PCA
    from sklearn.feature_selection import f_classif

    x, half = case.values, case.values.shape[1] // 2
    counts = np.random.default_rng(0).poisson(20 * case.scaled.clip(0) + 1)
    components, depth = min(half, 20), counts.sum(axis=1).min()
    rivals = {
        "log1p": lambda: np.sign(x) * np.log1p(np.abs(x)),
        "hellinger": lambda: np.sqrt(x / np.abs(x).sum(axis=1, keepdims=True)),
        "prevalent:0.1": lambda: x[:, (x != 0).mean(axis=0) >= 0.1],
        f"variable:{half}": lambda: x[:, np.argsort(x.var(axis=0) / x.mean(axis=0))[-half:]],
        f"pca:{components}": lambda: PCA(components).fit_transform(x),
    }
    for step, rival in rivals.items():
        yield case.race(step, partial(sn.normalize, x, step), {"NumPy or scikit-learn": rival})
    rival = {"scikit-bio": lambda: [subsample_counts(row, depth) for row in counts]}
    yield case.race("rarefy", partial(sn.normalize, counts, "rarefy"), rival)
    ours = partial(sn.fit_normalization, x, "relevance", labels=case.labels)
    yield case.race("relevance", ours, {"f_classif": partial(f_classif, x, case.labels)})
    holes = blanked(x)
    rival = {"KNNImputer": partial(imputed, holes)}
    yield case.race("filling", partial(sn.normalize, holes, "none"), (), rival)
    yield case.race("diagnose_table", partial(sn.diagnose_table, x))


@on_every_shape
def sweep_results(case):
    from scipy.stats import mannwhitneyu

    network, partition, x = case.network, case.partition, case.values

    def statistics():
        graph = as_igraph(case)
        graph.strength(weights="weight"), graph.transitivity_local_undirected(), graph.coreness()
        graph.betweenness()

    def tests():
        return [mannwhitneyu(x[case.labels == c], x[case.labels != c]) for c in set(case.labels)]

    ours = partial(sn.describe, network, partition)
    yield case.race("describe", ours, (), {"igraph": statistics})
    yield case.race("markers", partial(sn.markers, x, case.labels), {"SciPy": tests})
    yield case.race("auto", partial(sn.find_communities, network))
    if case.is_small:
        yield case.race("compare_communities", partial(sn.compare_communities, network))
    saved, gexf = case.folder / "a.simnet", case.folder / "a.gexf"
    rival = {"GEXF": partial(sn.write_graph, network, gexf, partition, case.positions)}
    yield case.race("save", partial(sn.save, network, saved, partition, case.positions), rival)
    yield case.race("load", partial(sn.load, saved), (), {"GEXF": partial(sn.read_graph, gexf)})
    page, parts = case.folder / "a.html", {"partition": partition, "positions": case.positions}
    yield case.race("a network's report", partial(sn.report.write_report, network, page, **parts))

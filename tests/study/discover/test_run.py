from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score

import simnet as sn
from simnet.community.single_column import single_column
from simnet.study.discover.evidence import repeated_rows

FEW = {"normalizations": ["standard", "minmax", "rank"], "similarities": "euclidean"}


def blobs(sizes, features):
    """Unit Gaussians whose centres are at least 15 apart."""
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    centres = 15.0 * np.column_stack([rng.permutation(len(sizes)) for _ in range(features)])
    return centres[labels] + rng.normal(size=(len(labels), features)), labels


def ari(labels, found):
    return adjusted_rand_score(labels, found.partition.membership)


@pytest.fixture(scope="module")
def wine():
    return sn.discover(sn.datasets.wine())


@pytest.mark.parametrize(
    ("sizes", "features"),
    [([120, 120], 2), ([20] * 10, 5), ([200, 20, 20], 2), ([100, 40, 8], 10), ([10, 10], 50)],
)
def test_separate_communities_come_out_exactly(sizes, features):
    values, labels = blobs(sizes, features)
    found = sn.discover(values)
    assert found.has_groups
    assert ari(labels, found) == 1
    assert f"has {len(sizes)} of them" in found.verdict


def test_curved_communities_stay_whole():
    values, labels = make_moons(500, noise=0.05, random_state=0)
    assert ari(labels, sn.discover(values)) == 1


CONTINUA = {
    "uniform": lambda rng, shape: rng.random(shape),
    "gaussian": lambda rng, shape: rng.normal(size=shape),
    "log-normal": lambda rng, shape: rng.lognormal(size=shape),
    "correlated": lambda rng, shape: rng.normal(size=shape) + 2 * rng.normal(size=(shape[0], 1)),
    "ratings": lambda rng, shape: rng.integers(1, 6, shape),
    "percentages": lambda rng, shape: 100 * rng.dirichlet(np.ones(shape[1] + 1), shape[0]),
    "sizes": lambda rng, shape: rng.lognormal(size=(shape[0], 1)) * rng.normal(1, 0.05, shape),
}


@pytest.mark.parametrize(
    ("kind", "features"), list(zip(CONTINUA, [2, 50, 3, 12, 2, 2, 6], strict=True))
)
def test_a_continuum_has_no_communities(kind, features):
    found = sn.discover(CONTINUA[kind](np.random.default_rng(0), (150, features)))
    assert not found.has_groups
    assert "no clear communities" in found.verdict


def test_wine_and_iris(wine):
    assert wine.has_groups
    assert ari(sn.datasets.wine().labels, wine) > 0.8
    iris = sn.discover(sn.datasets.iris())
    assert iris.has_groups
    assert {2, 3} <= {len(one.partition) for one in (iris, *iris.scales)}


def test_confidence_is_lower_where_the_cultivar_is_missed(wine):
    table = pd.crosstab(wine.partition.membership, sn.datasets.wine().labels)
    right = table.idxmax(axis=1).to_numpy()[wine.partition.membership] == wine.network.labels
    assert wine.confidence[~right].mean() < wine.confidence[right].mean() - 0.1
    assert 0 < wine.confidence.min() <= wine.confidence.max() <= 1


def test_labels_and_threads_change_nothing(wine):
    table = sn.datasets.wine()
    other = sn.discover(replace(table, labels=None, label_name=None), n_jobs=1)
    assert np.array_equal(other.partition.membership, wine.partition.membership)
    assert np.array_equal(other.confidence, wine.confidence)
    pd.testing.assert_frame_equal(other.ranking, wine.ranking)


def test_the_network_is_the_top_choice(wine):
    assert len(wine.ranking) == 14
    assert wine.ranking["score"].is_monotonic_decreasing
    built = sn.build_network(sn.datasets.wine(), None, *wine.ranking.iloc[0, :3])
    assert (built.adjacency != wine.network.adjacency).nnz == 0


def test_a_large_table_is_sampled_and_keeps_its_rare_community():
    values, labels = blobs([4000, 3000, 20], 4)
    values[5] = np.nan
    labels[5] = 3
    found = sn.discover(values, **FEW)
    assert ari(labels, found) == 1
    assert found.confidence[5] == 0
    assert "3 of them and 1 lone row" in found.verdict
    assert any("2,000 of the 7,019 rows" in remark for remark in found.remarks)


def test_replicates_are_no_evidence_of_communities():
    rng = np.random.default_rng(0)
    animal = np.repeat(np.arange(40), 8)
    values = rng.normal(size=(40, 6))[animal] + rng.normal(scale=0.05, size=(320, 6))
    assert sn.discover(values, **FEW).has_groups
    found = sn.discover(values, group=animal, **FEW)
    assert not found.has_groups
    sources, targets, _ = found.network.edges()
    assert (animal[sources] != animal[targets]).all()


def test_paired_samples_show_their_conditions_in_any_order():
    rng = np.random.default_rng(0)
    subject, after = np.divmod(np.arange(240), 2)
    values = rng.normal(size=(120, 4))[subject] + rng.normal(size=(240, 4)) + 3 * after[:, None]
    found = sn.discover(values, group=subject, **FEW)
    assert found.has_groups
    assert not found.remarks


def test_differences_in_size_do_not_vouch_for_cuts_by_shape():
    shapes = np.random.default_rng(0).lognormal(sigma=0.2, size=(200, 4))
    values = shapes * np.repeat([1, 10], 100)[:, None]
    found = sn.discover(values, normalizations=["total", "clr"], similarities="euclidean")
    assert not found.has_groups
    assert "does have communities under standard with manhattan" in found.remarks[0]


def test_the_limit_on_edges_and_the_recall_are_passed_on():
    values = blobs([20, 20], 3)[0]
    with pytest.raises(sn.SimnetError, match="max_edges"):
        sn.discover(values, sparsifiers="complete", max_edges=500, **FEW)
    with pytest.raises(sn.SimnetError, match="recall must be"):
        sn.discover(values, search="approximate", recall=2)


def test_filled_values_are_no_evidence_of_communities():
    rng = np.random.default_rng(0)
    lacking = (np.arange(200) < 60)[:, None] & (np.arange(8) < 5)
    found = sn.discover(np.where(lacking, np.nan, rng.normal(size=(200, 8))))
    assert not found.has_groups
    assert "Missing values gather in" in found.remarks[-1]
    overlapping = rng.normal(size=(200, 8)) + 2 * (np.arange(200) % 2)[:, None]
    assert sn.discover(np.where(lacking, np.nan, overlapping), **FEW).has_groups


def test_rows_hold_the_labels_beside_the_communities(wine):
    table = sn.datasets.wine()
    assert wine.rows[table.label_name].tolist() == table.labels.tolist()
    assert wine.rows["community"].tolist() == wine.partition.membership.tolist()


def test_sparse_counts_of_uneven_depth_have_no_communities():
    rng = np.random.default_rng(0)
    means = rng.lognormal(size=(100, 1)) * rng.lognormal(-2.5, 2, 300)
    assert not sn.discover(rng.poisson(means * rng.gamma(0.7, size=means.shape))).has_groups


def test_sparse_counts():
    labels = np.repeat([0, 1, 2], 40)
    counts = np.random.default_rng(0).poisson(3 * (labels[:, None] == np.arange(60) % 3) + 0.05)
    found = sn.discover(sparse.csr_array(counts))
    assert found.has_groups
    assert ari(labels, found) == 1


def test_choices_that_cannot_apply():
    values, labels = blobs([30, 30], 3)
    found = sn.discover(
        values,
        normalizations="standard",
        similarities=["bray-curtis", "euclidean"],
        sparsifiers=["knn:8", "cknn:7+mst"],
    )
    assert ari(labels, found) == 1
    assert len(found.ranking) == 2
    assert "Left out standard with bray-curtis" in found.remarks[0]
    with pytest.raises(sn.SimnetError, match="bray-curtis compares abundances"):
        sn.discover(values, normalizations="standard", similarities="bray-curtis")


@pytest.mark.parametrize(
    "values", [[[1], [2]], [[1, 2], [3, 1], [9, 9]], np.ones((30, 3)), np.zeros((8, 2))]
)
def test_tables_with_next_to_nothing_in_them(values):
    found = sn.discover(values)
    assert not found.has_groups
    assert len(found.rows) == len(values)
    assert "no clear communities" in repr(found)


def test_identical_rows_are_one_community():
    assert len(sn.discover(np.ones((30, 3)), **FEW).partition) == 1


def test_an_empty_graph_is_not_reported_as_communities():
    found = sn.discover(blobs([20, 20], 3)[0], sparsifiers="threshold:0.999999", **FEW)
    assert "miss them" in found.verdict


def test_bad_input():
    with pytest.raises(sn.SimnetError, match="at least two rows"):
        sn.discover([[1, 2]])
    with pytest.raises(sn.SimnetError, match="missing"):
        sn.discover([[1, 2], [np.nan, 3], [2, 2]], missing="error")


def test_names_stay_text():
    frame = pd.DataFrame(blobs([20, 20], 2)[0], columns=["<script>", "a\x1b[2J"])
    found = sn.discover(frame, **FEW)
    assert "&lt;script&gt;" in found._repr_html_()
    assert "<script>" not in found._repr_html_()
    assert "a\\x1b[2J" in repr(found)


def test_sparse_counts_from_two_body_sites_have_communities(shared):
    table = sn.read_table(shared / "tables" / "mouse_gut_otu.csv", label="label")
    assert sn.discover(table).has_groups


def test_penguins(shared):
    table = sn.read_table(shared / "tables" / "penguins.csv", label="label")
    found = sn.discover(table)
    # Gentoos against the rest is as plain a division as the three species, and the verdict says so.
    assert max(ari(table.labels, one) for one in (found, found.scales[0])) > 0.9
    assert "The choice of scale is borderline" in found.verdict


def test_crabs_differ_in_shape(shared):
    table = sn.read_table(shared / "tables" / "crabs.csv", label="label")
    found = sn.discover(table)
    assert found.has_groups
    assert ari(table.labels, found) > 0.7


def test_other_scales_are_counted_without_rows_that_are_alone():
    found = sn.discover(np.vstack([sn.datasets.iris().values, np.full((1, 4), np.nan)]))
    counts = [len(set(scale.partition.membership[:-1])) for scale in found.scales]
    assert f"Other scales: {counts[0]}" in repr(found)


def test_many_small_communities():
    rng = np.random.default_rng(0)
    labels = np.arange(600) // 10
    values = 12.0 * np.column_stack(np.divmod(labels, 8)) + rng.normal(size=(600, 2))
    assert ari(labels, sn.discover(values)) == 1


def test_the_order_of_rows_and_columns_and_the_units_change_nothing():
    rng = np.random.default_rng(0)
    # Rounded values tie, and a continuum's cuts fall wherever the least thing pushes them.
    values = (rng.lognormal(sigma=0.3, size=(120, 1)) * rng.normal(30, 3, (120, 5))).round()
    values[rng.random(values.shape) < 0.03] = np.nan
    rows, columns = rng.permutation(120), rng.permutation(5)
    first = sn.discover(values)
    second = sn.discover((values * [0.1, 1, 2.54, 1e6, 1 / 3])[rows][:, columns])
    assert first.evidence == second.evidence
    assert first.stability == pytest.approx(second.stability)
    assert adjusted_rand_score(first.partition.membership[rows], second.partition.membership) == 1
    np.testing.assert_allclose(first.confidence[rows], second.confidence)


def test_a_column_that_varies_little_beside_its_size_still_counts():
    values, labels = blobs([40, 40], 1)
    noise = np.random.default_rng(1).normal(size=(80, 1))
    assert ari(labels, sn.discover(np.hstack([values + 1e10, noise]))) == 1


def test_a_column_that_mixes_two_units_is_named():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(7, 0.5, (200, 3)), columns=["pulse", "protein", "pH"])
    frame.loc[:69, "protein"] *= 10
    assert "The column 'protein' alone, cut at 3" in sn.discover(frame).verdict


def test_a_column_that_parts_one_community_from_the_rest_is_named():
    labels = np.repeat([0, 1, 2], [90, 70, 50])
    frame = pd.DataFrame(np.random.default_rng(1).normal(7, 0.5, (210, 2)), columns=["a", "b"])
    frame["a"] *= np.where(labels == 2, 10, 1)
    frame["b"] += np.select([labels == 0, labels == 2], [3, np.arange(210) % 2 * 3], 0)
    found = sn.Partition(labels, np.arange(210))
    (sentence,) = single_column(sn.as_table(frame), found)
    assert sentence.startswith("The column 'a' alone, cut at 3")
    assert "reproduces community 2 (ARI 1.00)" in sentence


def test_no_column_is_named_where_it_takes_several(wine):
    assert "alone" not in wine.verdict


def test_every_community_and_scale_has_a_stability(wine):
    assert wine.summary["stability"].between(0.8, 1).all()
    assert f"its stability is {wine.stability:.2f}" in wine.verdict
    assert len(wine.scales) == 4
    assert [scale.partition for scale in wine.scales] == list(wine.partition.scales)
    for scale in wine.scales:
        assert 0 < scale.stability < wine.stability
        assert len(scale.partition.stabilities) == len(scale.partition)


def test_an_unrelated_column_of_text_is_no_evidence_of_communities():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 4)), columns=list("abcd"))
    frame["blood"] = rng.choice(["A", "B", "AB", "O"], 200)
    found = sn.discover(sn.as_table(frame, features=list(frame)))
    assert not found.has_groups
    assert "The column 'blood' alone reproduces the division (ARI 1.00)." in found.verdict


def test_levels_that_share_a_community_still_name_their_column():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"mass": rng.normal(size=90), "site": rng.choice(list("abcd"), 90)})
    found = sn.Partition(frame["site"].isin(["a", "c"]).to_numpy(int), np.arange(90))
    (sentence,) = single_column(sn.as_table(frame, features=list(frame)), found)
    assert sentence == "The column 'site' alone reproduces the division (ARI 1.00)."
    found = sn.Partition(np.append(found.membership[:-1], 2), found.ids)
    assert "lone rows aside" in single_column(sn.as_table(frame, features=list(frame)), found)[0]


def test_rows_that_were_entered_again_are_no_evidence_of_communities():
    found = sn.discover(np.tile(np.random.default_rng(0).normal(size=(40, 4)), (4, 1)))
    assert not found.has_groups
    assert "Copies of another row: 120 " in found.remarks[-1]


def test_ratings_that_coincide_by_chance_all_count():
    ratings = np.random.default_rng(0).integers(1, 6, (200, 3))
    assert not len(repeated_rows(sn.as_table(ratings)))

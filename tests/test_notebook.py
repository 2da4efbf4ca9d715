"""The Python API as somebody with a graph uses it."""

import pickle
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import whomto

KARATE = nx.karate_club_graph()


@pytest.fixture(scope="module")
def karate():
    return whomto.fit(KARATE)


def linked(lists):
    return [pair for pair in lists["person", "candidate"].rows() if KARATE.has_edge(*pair)]


def test_a_graph_gives_lists_by_its_own_ids_without_neighbours(karate):
    lists = karate.recommend_all()
    assert lists["person"].dtype == lists["candidate"].dtype == pl.Int64
    assert lists["person"].unique(maintain_order=True).to_list() == list(range(34)) and not linked(lists)
    assert karate.person(3).id == karate.why(3, 33).person == karate.people()["id"].sort()[3] == 3


@pytest.mark.parametrize(
    "edges",
    [
        list(KARATE.edges),
        np.array(KARATE.edges),
        pl.DataFrame(list(KARATE.edges), ["source", "target"], orient="row"),
        pd.DataFrame(list(KARATE.edges), columns=["source", "target"]),
        nx.to_scipy_sparse_array(nx.DiGraph(list(KARATE.edges)), nodelist=range(34)),
    ],
    ids=["pairs", "array", "polars", "pandas", "sparse"],
)
def test_every_form_of_an_undirected_graph_gives_the_same_lists(edges):
    expected = whomto.fit(nx.Graph(list(KARATE.edges)), method="aa").recommend_all()
    assert_frame_equal(whomto.fit(edges, undirected=True, method="aa").recommend_all(), expected)
    assert linked(whomto.fit(edges, method="aa").recommend_all()) and not linked(expected)


def test_weights_times_and_node_attributes_are_used():
    graph = nx.Graph()
    graph.add_edges_from([("a", "b", {"weight": 9, "year": 2020}), ("a", "c", {"weight": 1, "year": 2021})])
    graph.add_edges_from([("b", "d", {"weight": 3, "year": 2022}), ("c", "e", {"weight": 3, "year": 2022})])
    nx.set_node_attributes(graph, dict(zip("abcde", "XXYYY", strict=True)), "club")
    nx.set_node_attributes(graph, {"d": "Dev Rao"}, "name")
    nx.set_node_attributes(graph, {"d": 0.5}, "height")
    fitted = whomto.fit(graph)
    # From a to b with 9 of 10, and on to d with 3 of 12; to c with 1 of 10, and on to e with 3 of 4.
    assert fitted.features([("a", "d"), ("a", "e")])["weighted_walk"].to_list() == pytest.approx([0.225, 0.075])
    assert fitted.person("d").name == "Dev Rao" and "height" in fitted.notes[0]
    network = fitted._data.network()
    assert network["groups"]["name"].to_list() == ["club: X", "club: Y"]
    assert set(network["follows"]["time"].cast(pl.Datetime("us")).dt.year()) == {2020, 2021, 2022}


def test_several_people_get_their_lists_in_the_order_given(karate):
    expected = pl.concat(karate.recommend(person, k=3) for person in (20, 3, 11))
    assert_frame_equal(karate.recommend(np.array([20, 3, 11, 3]), k=3), expected)
    assert karate.recommend([]).is_empty()


def test_tuples_are_ids_too(tmp_path):
    whomto.fit(nx.grid_2d_graph(3, 3), method="cn").save(tmp_path / "grid")
    assert whomto.load(tmp_path / "grid").recommend((0, 0), k=1)["person", "candidate"].rows() == [((0, 0), (1, 1))]


def test_any_pairs_have_scores_and_features(karate):
    listed = karate.recommend([5, 0], goal="connect").reverse()
    assert karate.score(listed)["score"].to_list() == pytest.approx(listed["score"].to_list())
    pairs = [(9, 2), (0, 33), (9, 2), (0, 1)]
    features = karate.features(pairs)
    assert features["person", "candidate"].rows() == pairs and karate.score([]).is_empty()
    assert features["mp1"].to_list() == [len(list(nx.common_neighbors(KARATE, *pair))) for pair in pairs]
    with pytest.raises(whomto.UnknownPersonError, match="'99'"):
        karate.score([(0, 99)])


def same_team(people, candidates):
    return people % 20 == candidates % 20


def test_an_own_feature_is_learned(tmp_path):
    rng = np.random.default_rng(0)
    source = np.repeat(np.arange(400), 2)
    team = np.where(rng.random(source.size) < 0.5, source % 20, rng.integers(20, size=source.size))
    edges = np.stack([source, rng.integers(20, size=source.size) * 20 + team], axis=1)
    fitted = whomto.fit(edges, features={"same_team": same_team})
    strangers = [(a, b) for a in range(20) for b in range(20, 400)]

    def precision(recommender):
        top = recommender.score(strangers).sort("score", descending=True).group_by("person").head(15)
        return same_team(top["person"], top["candidate"]).mean()

    assert precision(fitted) > precision(whomto.fit(edges)) + 0.1
    assert_frame_equal(pickle.loads(pickle.dumps(fitted)).score(strangers), fitted.score(strangers))
    fitted.save(tmp_path / "own.whomto")
    with pytest.raises(whomto.InputError, match="same_team"):
        whomto.load(tmp_path / "own.whomto")
    with pytest.raises(whomto.InputError, match="one number for each pair"):
        whomto.fit(edges, features={"one": lambda *_: 1})


def test_saving_keeps_lists_and_feedback_in_this_version_and_another(tmp_path, monkeypatch):
    fitted, path = whomto.fit(KARATE), tmp_path / "karate.whomto"
    fitted.feedback(0, fitted.recommend(0)["candidate"][0], "not-interested", comment="No")
    expected = fitted.recommend_all()
    fitted.save(path)
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(path).namelist()} == {"json", "parquet", "npy"}
    assert_frame_equal(whomto.load(path).recommend_all(), expected)
    assert_frame_equal(pickle.loads(pickle.dumps(fitted)).recommend_all(), expected)
    monkeypatch.setattr("whomto.store.archive.ENGINE", "another")
    assert_frame_equal(whomto.load(path).recommend_all(), expected)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(whomto.InputError, match="damaged"):
        whomto.load(path)


def test_undated_links_and_a_held_out_set_can_be_evaluated():
    graph = nx.les_miserables_graph()
    fitted, held_out = whomto.fit(graph), sorted(graph.edges)[::5]
    assert "hidden at random" in fitted.evaluate("aa").notes[0]
    evaluation = fitted.evaluate("aa", held_out=held_out)
    assert f"{2 * len(held_out)} test links" in evaluation.notes[0]
    assert "held-out" in evaluation.headline and "<iframe" in evaluation._repr_html_()


def test_reasons_show_whole_and_as_text():
    people = pl.DataFrame({"id": [1, 2, 3], "name": ["Ada", "<b>Benedict Carter-Okoro of Leiden</b>", "Cho"]})
    fitted = whomto.fit([(1, 2), (2, 3)], people=people)
    for shown in (fitted.recommend(1)._repr_html_(), fitted.why(1, 3)._repr_html_()):
        assert "&lt;b&gt;Benedict Carter-Okoro of Leiden&lt;/b&gt;" in shown


@pytest.mark.parametrize(
    ("given", "message"),
    [("edges.csv", "Workspace.import_"), ([(1, 2, 3, 4)], "Pair 1"), ([(1, "1")], "differ as text")],
)
def test_what_is_no_graph_is_refused(given, message):
    with pytest.raises(whomto.InputError, match=message):
        whomto.fit(given)


def test_a_graphs_edges_serve_as_pairs():
    edges = nx.path_graph(5).edges
    assert whomto.fit(edges).score(edges).equals(whomto.fit(list(edges)).score(list(edges)))


def test_the_keys_of_a_multigraphs_edges_are_no_weights():
    edges = list(KARATE.edges)
    lists = (whomto.fit(given, undirected=True).recommend_all() for given in (nx.MultiGraph(edges * 2).edges, edges))
    assert_frame_equal(*lists)


def test_whole_floats_are_ids_like_integers():
    edges = list(KARATE.edges)
    floats, integers = (whomto.fit(given, undirected=True) for given in (np.array(edges, float), edges))
    assert floats.recommend(0.0)["candidate"].to_list() == integers.recommend(0)["candidate"].to_list()


@pytest.mark.parametrize("per_second", [10**3, 10**6, 10**9])
def test_times_may_have_any_unit(per_second):
    def lists(unit):
        edges = [(*pair, {"time": (1_600_000_000 + 3600 * at) * unit}) for at, pair in enumerate(KARATE.edges)]
        return whomto.fit(edges).recommend_all()

    assert_frame_equal(lists(per_second), lists(1))


@pytest.mark.parametrize(("name", "method", "message"), [("person", "auto", "another name"), ("gap", "aa", "cannot")])
def test_an_own_feature_that_would_be_lost_is_refused(name, method, message):
    with pytest.raises(whomto.InputError, match=message):
        whomto.fit(KARATE, method=method, features={name: np.subtract})


def test_a_longer_list_starts_as_a_short_one_does():
    recommender = whomto.fit(nx.powerlaw_cluster_graph(500, 4, 0.3, seed=0))
    assert_frame_equal(recommender.recommend_all(k=100).filter(pl.col("rank") <= 10), recommender.recommend_all(k=10))

"""One contract for every method."""

from contextlib import suppress

import numpy as np
import polars as pl
import pytest
from networks import Plain, day, everybody, lists_of, network_of, number_of, only, shuffled, table, tables_of
from polars.testing import assert_frame_equal

import whomto
from whomto import demo
from whomto.engine.candidates.generators import candidate_scores
from whomto.engine.candidates.query import Query
from whomto.engine.graph.feedback import FEEDBACK_SCHEMA, Feedback
from whomto.engine.graph.tables import VERDICTS
from whomto.engine.kernels.sparse import heaviest
from whomto.engine.ranking import ranker
from whomto.engine.ranking.methods import METHODS, method_named
from whomto.engine.ranking.training import fit
from whomto.errors import InputError


def feedback(network, rows):
    numbered = [(number_of(network, a), number_of(network, b), verdict) for a, b, verdict in rows]
    return Feedback(pl.DataFrame(numbered, FEEDBACK_SCHEMA, orient="row"))


def pairs_in(lists):
    return set(lists.select("person", "candidate").rows())


@pytest.fixture(scope="module")
def plain(tables):
    return Plain(tables)


@pytest.fixture(scope="module")
def verdicts(network, plain):
    """Feedback for the methods that learn from it."""
    rng, people = np.random.default_rng(0), sorted(plain.active)
    pairs = [(a, b) for a in people for b in people if a != b and rng.random() < 0.3]
    return feedback(network, [(a, b, VERDICTS[rng.integers(3)]) for a, b in pairs])


@pytest.fixture(scope="module", params=METHODS)
def model(request, network, verdicts):
    return fit(network, METHODS[request.param], verdicts)


@pytest.fixture(scope="module")
def lists(network, model):
    found = lists_of(network, model)
    assert found.height > 100
    return found


@pytest.mark.parametrize("goal", ["connect", "discover"])
def test_never_oneself_nor_somebody_linked_or_inactive(network, model, plain, goal):
    found = lists_of(network, model, Query(k=60, goal=goal))
    assert 0 < len(pairs_in(found)) == found.height
    for person, candidate in pairs_in(found):
        assert candidate not in {person, *plain.followees[person]}
        assert {person, candidate} <= plain.active


def test_lists_are_numbered_best_first_with_reasons(lists):
    for _, rows in lists.group_by("person"):
        assert rows["rank"].to_list() == list(range(1, min(rows.height, 10) + 1))
        assert rows["score"].is_sorted(descending=True)
    assert lists["score"].is_finite().all()
    assert (lists["reason"] != "").all()


def test_dismissed_people_leave_at_once_and_known_ones_return_on_request(network, model, lists, plain):
    said = [(a, b, VERDICTS[i % 3]) for i, (a, b) in enumerate(sorted(pairs_in(lists)))]
    by_verdict = {verdict: {(a, b) for a, b, given in said if given == verdict} for verdict in VERDICTS}
    given = feedback(network, said)
    assert pairs_in(lists_of(network, model, Query(k=60), given)) & pairs_in(lists) == by_verdict["interested"]
    with_known = pairs_in(lists_of(network, model, Query(k=60, include_known=True), given))
    assert with_known & pairs_in(lists) == by_verdict["interested"] | by_verdict["knows"]
    assert any(candidate in plain.followees[person] for person, candidate in with_known)


def test_filters_hold(network, model, plain):
    found = pairs_in(lists_of(network, model, Query(same=("country",), other=("department",))))
    assert found
    for a, b in ((plain.people[person], plain.people[candidate]) for person, candidate in found):
        assert a["country"] == b["country"] is not None
        assert a["department"] != b["department"] or a["department"] is None


def test_the_group_filter_leaves_only_its_members(network, model, plain):
    found = lists_of(network, model, Query(group="group3"))
    assert set() < set(found["candidate"]) <= plain.members["Group3"]


@pytest.mark.parametrize("goal", ["connect", "discover"])
def test_batch_equals_single(network, model, goal):
    query, some = Query(goal=goal), everybody(network)[::5]
    singles = pl.concat(lists_of(network, model, query, people=[person]) for person in some)
    batch = lists_of(network, model, query).filter(pl.col("person").is_in(network.people["id"][some].implode()))
    assert_frame_equal(singles, batch)


@pytest.mark.parametrize("threads", [1, 3])
def test_same_model_and_lists_at_any_thread_count_and_row_order(tables, model, verdicts, lists, threads, monkeypatch):
    monkeypatch.setenv("WHOMTO_THREADS", str(threads))
    network = network_of(shuffled(tables, seed=threads))
    again = fit(network, METHODS[model.method], Feedback(verdicts.verdicts.reverse()))
    np.testing.assert_equal(tuple(again), tuple(model))
    monkeypatch.setattr(ranker, "_PAIRS_IN_A_BLOCK", 500)
    assert_frame_equal(lists_of(network, again), lists, check_exact=True)


def test_shares_add_up_to_the_score_but_for_a_constant(network, model):
    ranked = ranker.Ranker(network, model).rank(everybody(network))
    rest = ranked.scores - model.shares(ranked.features).sum(axis=0)
    assert np.ptp(rest) <= 1e-3 * np.ptp(ranked.scores)


def _dated(tables, time):
    return {"follows": tables["follows"].with_columns(created_at=time.cast(pl.Datetime("us")))}


def _team_of_five(_):
    people = [{"id": "a", "department": "Lab"}, *({"id": p, "manager_id": "a", "department": "Lab"} for p in "bcde")]
    return tables_of(people=people, follows=[("b", "a", day(1)), ("c", "a", day(2)), ("a", "d", day(3))])


SPARSE_DATA = {
    "an org chart alone": lambda tables: only(tables, "people"),
    "a bare forest": lambda _: tables_of(people=[{"id": f"p{i}", "manager_id": f"p{i % 4}"} for i in range(20)]),
    "follows alone": lambda tables: only(tables, "follows"),
    "messages alone": lambda tables: {"messages": tables["messages"].with_columns(public=True)},
    "papers alone": lambda tables: only(tables, "papers"),
    "undated follows": lambda tables: _dated(tables, pl.lit(None)),
    "few dates": lambda tables: _dated(tables, pl.col("created_at").dt.truncate("2y")),
    "a team of five": _team_of_five,
}


@pytest.mark.parametrize("case", SPARSE_DATA)
def test_auto_gives_nearly_everybody_a_list_from(tables, case):
    network = network_of(SPARSE_DATA[case](tables))
    model = fit(network, METHODS["auto"])
    assert model.note
    assert lists_of(network, model)["person"].n_unique() >= 0.9 * network.eligible.sum()


@pytest.mark.parametrize("case", SPARSE_DATA)
def test_every_method_works_or_says_what_it_lacks(tables, case):
    network, worked = network_of(SPARSE_DATA[case](tables)), []
    for method in METHODS.values():
        with suppress(InputError):
            if method.name != "auto":
                assert lists_of(network, fit(network, method))["score"].is_finite().all()
                worked.append(method.name)
    assert "sensor" in worked


@pytest.mark.parametrize("name", ["auto", "sensor", "sensor-c"])
@pytest.mark.parametrize("with_follows", [True, False])
def test_a_newcomer_is_shown_their_team_on_day_one(name, with_follows):
    rng = np.random.default_rng(0)
    people = [{"id": f"p{i}", "manager_id": f"p{(i - 1) // 6}" if i else None} for i in range(127)]
    tables = tables_of(people=[*people, {"id": "new", "manager_id": "p20", "joined_at": day(101)}])
    plain = Plain(tables)
    if with_follows:
        mates = [(p["id"], mate) for p in people for mate in sorted(plain.groupmates(p["id"]) - {"new"})]
        rows = [(a, b, day(rng.uniform(0, 100))) for a, b in mates if rng.random() < 0.5]
        tables["follows"] = table("follows", rows)
    network = network_of(tables)
    found = lists_of(network, fit(network, METHODS[name]), Query(k=5), people=[number_of(network, "new")])
    assert len(set(found["candidate"]) & plain.groupmates("new")) >= 4


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: Query(k=0), "1 or more"),
        (lambda: Query(goal="win"), "connect or discover"),
        (lambda: Query(same=("salary",)), "Cannot filter by 'salary'"),
        (lambda: Query(same=("country",), other=("country",)), "Drop one"),
        (lambda: method_named("magic"), "Choose one of: auto"),
    ],
)
def test_a_bad_request_names_the_fix(ask, message):
    with pytest.raises(InputError, match=message):
        ask()


@pytest.fixture(scope="module")
def company():
    return whomto.fit(**demo.company(400))


@pytest.mark.parametrize("goal", ["connect", "discover"])
@pytest.mark.parametrize("count", [5, 50])
def test_the_filter_passes_over_only_scores_that_are_not_among_the_best(company, goal, count):
    lister, people = company._ranker({"goal": goal}), np.arange(400, dtype=np.int32)
    scores = candidate_scores(lister.network, lister.model.generator_weights, people)
    every, enough = (heaviest(lister.candidate_filter.apply(people, scores, least), count) for least in (0, count))
    np.testing.assert_array_equal(enough.where(enough.values[:, 0] > 0).indices, every.indices)


def test_a_connect_list_that_is_short_goes_on_with_later_candidates(company):
    plain, person = company._ranker({}), np.array([7], np.int32)
    first = plain.score(plain.candidates(person))
    usable = first.pairs.candidate[:3]

    def is_usable(scored):
        return np.isin(scored.pairs.candidate, usable) | ~np.isin(scored.pairs.candidate, first.pairs.candidate)

    found = plain.best(person, first, 10, is_usable)
    assert found.pairs.size == 10 and set(found.pairs.candidate[:3]) == set(usable)
    assert (np.diff(found.scores) <= 0).all()

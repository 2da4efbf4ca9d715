"""The goal discover: who is obvious, how its rules relax, and how exposure is shared out."""

from collections import Counter
from math import log

import numpy as np
import polars as pl
import pytest
from networks import Plain, day, everybody, lists_of, network_of, number_of, only, random_tables, tables_of
from polars.testing import assert_frame_equal

import whomto
from whomto.engine.candidates.filter import CandidateFilter
from whomto.engine.candidates.query import Query
from whomto.engine.explain.lists import share_out
from whomto.engine.graph.feedback import Feedback
from whomto.engine.kernels.arrays import Pairs
from whomto.engine.ranking import exposure
from whomto.engine.ranking.methods import METHODS
from whomto.engine.ranking.training import fit

DISCOVER = Query(goal="discover")


def allowed_pairs(network):
    people = everybody(network)
    pairs = Pairs(np.repeat(people, len(people)), np.tile(people, len(people)))
    pairs, ids = pairs.take(CandidateFilter(network, DISCOVER, Feedback()).allows(pairs)), network.people["id"]
    return set(zip(ids[pairs.person], ids[pairs.candidate], strict=True))


def test_the_obvious_are_links_department_team_line_and_the_twenty_with_most_contacts_in_common():
    tables = only(random_tables(size=120), "people", "follows")
    plain = Plain(tables)
    ties = {person: plain.followees[person] | plain.followers[person] for person in plain.people}
    expected = set()
    for a in plain.active:
        strangers = sorted(b for b in plain.people if b != a and b not in ties[a] and ties[a] & ties[b])
        common = {b: round(sum(1 / log(max(len(ties[via]), 2)) for via in ties[a] & ties[b]), 4) for b in strangers}
        obvious = {*sorted(strangers, key=lambda b: -common[b])[:20], *ties[a], *plain.line(a), *plain.groupmates(a)}
        obvious |= {b for report in plain.reports[a] for b in plain.reports[report]}
        department = plain.people[a]["department"]
        expected |= {
            (a, b) for b in plain.active - obvious if not department or plain.people[b]["department"] != department
        }
    assert allowed_pairs(network_of(tables)) == expected


def test_at_a_conference_co_authors_co_authors_and_ones_institution_are_obvious():
    attendees = [{"id": p, "consent": True, "affiliation": "Udine" if p in "ae" else None} for p in "abcde"]
    papers = [(f"w{i}", None, None, None, 2020, by) for i, by in enumerate(["a;b", "b;c", "c;d"])]
    found = allowed_pairs(network_of(tables_of(attendees=attendees, papers=papers)))
    assert {b for a, b in found if a == "a"} == {"d"}


def test_the_rules_relax_in_order_where_they_leave_too_few():
    people = [{"id": p, "department": "Lab"} for p in ("me", "boss", "friend", "friends-friend", "colleague")]
    people[0]["manager_id"] = "boss"
    people += [{"id": "outsider", "department": "Shop"}, *({"id": f"x{i}", "department": "Far"} for i in range(30))]
    follows = [("me", "friend"), ("friend", "friends-friend")]
    memberships = [("me", "Choir"), ("outsider", "Choir")]
    network = network_of(tables_of(people=people, follows=follows, memberships=memberships))
    model, me = fit(network, METHODS["auto"]), [number_of(network, "me")]
    listed = lists_of(network, model, DISCOVER, people=me)["candidate"].to_list()
    assert listed == ["outsider", "colleague", "friends-friend"]

    memberships += [(person["id"], "Choir") for person in people[1:5]]
    network = network_of(tables_of(people=people[:6], follows=follows, memberships=memberships[:2]))
    found = lists_of(network, fit(network, METHODS["auto"]), DISCOVER, people=[number_of(network, "me")])
    assert found["candidate"].to_list()[0] == "outsider"
    assert found["candidate"].to_list()[-2:] == ["friends-friend", "boss"]
    assert found["score"].is_sorted(descending=True)


def test_one_department_still_gets_discover_lists():
    tables = only(random_tables(size=80), "people", "follows")
    network = network_of(tables | {"people": tables["people"].with_columns(department=pl.lit("All"))})
    found = lists_of(network, fit(network, METHODS["auto"]), DISCOVER)
    assert found["person"].n_unique() >= 0.95 * network.eligible.sum()


@pytest.fixture(scope="module")
def crowded():
    """Three hundred people, of whom a few gain most of the links."""
    rng = np.random.default_rng(0)
    fame = 1 / np.arange(1, 301) ** 0.9
    ends = zip(rng.integers(300, size=2500), rng.choice(300, 2500, p=fame / fame.sum()), strict=True)
    network = network_of(tables_of(follows=[(f"p{a:03}", f"p{b:03}", day(rng.uniform(0, 99))) for a, b in ends]))
    unlimited = fit(network, METHODS["auto"])
    return network, unlimited, share_out(network, unlimited)


def test_nobody_is_in_too_many_discover_lists_and_the_lists_stay_full(crowded):
    network, unlimited, model = crowded
    before, after = (lists_of(network, one, DISCOVER) for one in (unlimited, model))
    assert max(Counter(after["candidate"]).values()) == 40 < max(Counter(before["candidate"]).values())
    assert after.height == before.height > 0.95 * 3000


def test_nobody_heads_more_than_a_quarter_of_the_connect_lists(crowded):
    network, unlimited, model = crowded
    before, after = (lists_of(network, one) for one in (unlimited, model))
    assert max(Counter(after.filter(rank=1)["candidate"]).values()) <= 75
    assert max(Counter(before.filter(rank=1)["candidate"]).values()) > 75
    assert set(after.select("person", "candidate").rows()) == set(before.select("person", "candidate").rows())


@pytest.mark.parametrize("goal", ["connect", "discover"])
def test_a_list_made_alone_or_shorter_is_part_of_everybodys(crowded, goal):
    network, _, model = crowded
    whole = lists_of(network, model, Query(goal=goal))
    alone = pl.concat(lists_of(network, model, Query(goal=goal), people=[person]) for person in range(0, 300, 15))
    assert_frame_equal(alone, whole.filter(pl.col("person").is_in(alone["person"].implode())))
    assert_frame_equal(lists_of(network, model, Query(goal=goal, k=1)), whole.filter(rank=1))
    assert whole["score"].is_between(0, 1).all()
    assert whole.select((pl.col("score").diff() <= 0).all().over("person")).to_series().all()


def test_a_large_network_is_assigned_from_a_sample(crowded, monkeypatch):
    network, unlimited, _ = crowded
    monkeypatch.setattr(exposure, "_MOST_READERS", 200)
    monkeypatch.setattr(exposure, "_SAMPLE", 200)
    assert max(Counter(lists_of(network, share_out(network, unlimited), DISCOVER)["candidate"]).values()) <= 40


def test_the_assignment_is_the_one_that_hands_out_the_strongest_claims_first(crowded):
    network, rng = crowded[0], np.random.default_rng(1)
    scores = (rng.normal(size=(300, 300)) + np.linspace(5, 0, 300)).astype(np.float32)
    order = np.argsort(-scores, axis=1)
    pairs = Pairs.of(np.repeat(np.arange(300), 300), order.ravel())
    found = exposure.assign(network, pairs, scores[pairs])
    kept = pairs.take(found.allows(pairs, scores[pairs]))
    kept = kept.take(kept.places() < 10)

    expected, has, shown = set(), Counter(), Counter()
    for at in np.argsort(-(scores + found.priority[:, None]), axis=None).tolist():
        person, candidate = divmod(at, 300)
        if has[person] < 10 and shown[candidate] < 40:
            expected.add((person, candidate))
            has[person] += 1
            shown[candidate] += 1
    assert set(zip(kept.person.tolist(), kept.candidate.tolist(), strict=True)) == expected


def test_somebody_without_links_gets_their_own_part_of_the_organisation():
    rng = np.random.default_rng(0)
    people = [{"id": f"p{i}", "department": f"Unit {i // 20}"} for i in range(200)]
    chosen = [(i, j) for i in range(199) for j in (rng.integers(5), *(i // 20 * 20 + rng.choice(19, 2)))]
    follows = [(f"p{i}", f"p{j}", day(rng.uniform(0, 99))) for i, j in chosen]
    found = whomto.fit(**tables_of(people=people, follows=follows)).recommend("p199", k=5)
    assert [int(person[1:]) // 20 for person in found["candidate"]] == [9] * 5


def test_an_expert_on_ones_subject_comes_first_although_no_path_leads_there():
    rng = np.random.default_rng(0)
    subjects = [f"{a} {b}" for a in ("speech", "parsing", "dialogue", "lexicon", "discourse") for b in "wxyz"]
    subjects = [subject.replace(" ", "") + " " + subject[::-1].replace(" ", "") for subject in subjects]
    bylines = [[*rng.choice(np.arange(i % 20, 400, 20), 2, replace=False)] for i in range(500)]
    papers = [
        (f"w{i}", subjects[i % 20], None, None, 2015 + i // 100, ";".join(f"p{a}" for a in authors))
        for i, authors in enumerate(bylines)
    ]
    papers += [("mine", "Automated essay scoring with rubrics", None, None, 2019, "student;p0")]
    papers += [(f"e{i}", f"Automated essay scoring, part {i}", None, None, 2019, f"expert;p{i + 1}") for i in range(3)]
    assert whomto.fit(**tables_of(papers=papers)).recommend("student", goal="discover")["candidate"][0] == "expert"

"""What a member sees and does, and that their wishes hold at once, everywhere."""

import json
import shutil
import time
from dataclasses import asdict

import numpy as np
import polars as pl
import pytest
from networks import network_of, random_tables
from polars.testing import assert_frame_equal

import whomto.engine.ranking.training  # noqa: F401  It registers every view.
from whomto import InputError, UnknownPersonError, Workspace
from whomto.engine.candidates.query import Query
from whomto.engine.explain.role import beside_role
from whomto.engine.graph.network import VIEWS, Network
from whomto.engine.graph.overrides import STATUSES, Overrides, with_overrides
from whomto.engine.graph.own_facts import ADDED, HIDDEN, facts_of

NAMES = {"a": "Ada Okoro", "b": "Zoë Müller", "c": "Chen Wei", "d": "Dara Quill", "e": "Eli Stone", "f": "Fay Brook"}
TABLES = {
    "people": pl.DataFrame(
        {
            "id": list(NAMES),
            "name": list(NAMES.values()),
            "email": [f"{id}@example.org" for id in NAMES],
            "manager_id": ["d", "d", "e", "e", None, "c"],
            "affiliation": ["Tyrell Labs", None, "Tyrell Labs", None, None, None],
            "homepage": [None, "javascript:alert(1)", "chen.example.org", None, None, None],
        }
    ),
    "follows": pl.DataFrame({"source": list("addbef"), "target": list("dbcdfd")}),
    "memberships": pl.DataFrame({"person": list("acce"), "group": ["Chess", "Chess", "Carers", "Carers"]}),
    "facts": pl.DataFrame(
        [
            ("a", "education", "University of Udine", None),
            ("c", "education", "University of Udine", "PhD from Udine, then at Acme Robotics"),
            ("a", "employment", "Acme Robotics", None),
            ("c", "employment", "Acme Robotics", "PhD from Udine, then at Acme Robotics"),
            ("f", "employment", "Acme Robotics", "Worked at Acme Robotics under Dara Quill"),
            ("f", "advisor", "Dara Quill", None),
        ],
        schema=["person", "relation", "entity", "evidence"],
        orient="row",
    ),
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("original") / "workspace")
    workspace.import_(**TABLES)
    workspace.build()
    return workspace.path


@pytest.fixture
def workspace(original, tmp_path):
    return Workspace(shutil.copytree(original, tmp_path / "w"))


def seen_by_others(workspace, owner):
    """Every output that is not the owner's own."""
    graph = workspace.path.parent / "graph.graphml"
    workspace.export(graph)
    seen = [graph.read_text(), workspace.people().write_csv()]
    ids = workspace.people()["id"].to_list()
    for reader in (workspace.member(id) for id in ids if id != owner):
        for goal in ("connect", "discover"):
            seen.append(reader.suggestions(goal=goal, include_known=True))
        seen += [reader.known(), reader.answered(), reader.facts(), [reader.search(name) for name in NAMES.values()]]
        seen += [(reader.profile(id), reader.why(id)) for id in ids]
    return str(seen)


@pytest.mark.parametrize("status", ["paused", "out"])
def test_somebody_who_is_out_is_in_no_output_until_they_return(workspace, status):
    workspace.member("a").feedback("d", "interested")
    workspace.member("d").feedback("a", "interested")
    before = seen_by_others(workspace, "d")
    assert "Dara Quill" in before
    Workspace(workspace.path).member("d").set_status(status)
    assert "Quill" not in seen_by_others(workspace, "d") + workspace.recommend_all().write_csv()
    assert workspace.build().trained
    assert "Quill" not in seen_by_others(workspace, "d")
    workspace.import_(people=TABLES["people"])
    assert "Quill" not in seen_by_others(workspace, "d")
    assert workspace.member("d").status() == status
    with pytest.raises(UnknownPersonError):
        workspace.member("d").suggestions()
    workspace.member("d").set_status("in")
    assert "Dara Quill" in str(workspace.member("a").known())
    workspace.build()
    assert seen_by_others(workspace, "d") == before


def test_the_absent_and_the_unknown_get_one_answer(workspace):
    workspace.member("d").set_status("out")
    me, answers = workspace.member("a"), set()
    for ask in (me.profile, me.why, me.feedback):
        for other in ("d", "nobody", "Chen Wei"):
            with pytest.raises(UnknownPersonError) as raised:
                ask(other)
            answers.add(str(raised.value))
    assert len(answers) == 1


def test_after_a_build_the_rows_of_somebody_who_opted_out_count_for_nothing(workspace, tmp_path):
    workspace.member("d").set_status("out")
    workspace.build()
    other = Workspace(tmp_path / "other")
    other.import_(**TABLES | {"follows": pl.DataFrame({"source": ["e", "d"], "target": ["f", "a"]})})
    other.member("d").set_status("out")
    assert_frame_equal(workspace.recommend_all(), other.recommend_all())


@pytest.mark.parametrize(
    ("relation", "entity", "trace"),
    [
        ("education", "university of udine", "Udine"),
        ("affiliation", "Tyrell Labs", "Tyrell"),
        ("group", "Chess", "Chess"),
        ("homepage", "chen.example.org", "chen.example"),
    ],
)
def test_a_hidden_fact_is_in_nothing_that_others_see_of_its_owner(workspace, relation, entity, trace):
    def of_chen():
        me = workspace.member("a")
        return str([me.profile("c"), me.why("c"), me.search("chen"), me.suggestions(include_known=True)])

    assert trace in of_chen()
    workspace.member("c").hide_fact(relation, entity)
    assert trace not in of_chen()
    workspace.import_(**TABLES)
    assert trace not in of_chen()
    assert [fact.relation for fact in workspace.member("c").facts() if fact.hidden] == [relation]
    workspace.member("c").show_fact(relation, entity)
    assert trace in of_chen()


def test_own_facts_are_added_corrected_and_removed_at_once(workspace):
    ada, eli = workspace.member("a"), workspace.member("e")
    for member, spelling in ((ada, "Sea kayaking"), (eli, "sea KAYAKING")):
        member.add_fact("topic", spelling, 2020)
    assert "kayaking" in ada.why("e").walk.paths[0].sentence.lower()
    ada.correct_fact("affiliation", "Tyrell Labs", to="Wallace Corp")
    ada.add_fact("homepage", "ada.example.org")
    profile = eli.profile("a")
    assert (profile.person.institution, profile.homepage) == ("Wallace Corp", "https://ada.example.org")
    ada.correct_fact("employment", "Acme Robotics", to="Acme Robotics", year=2001, end_year=2005)
    assert [fact.year for fact in eli.profile("a").facts if fact.relation == "employment"] == [2001]
    ada.hide_fact("topic", "Sea kayaking")
    assert "kayaking" not in str([eli.profile("a"), ada.facts(), ada.why("e").walk, eli.why("a")]).lower()


@pytest.mark.parametrize(
    "fact",
    [("topic", " ?! "), ("topic", "x" * 301), ("group", "Board"), ("homepage", "javascript:1"), ("other", "X", 5)],
)
def test_a_bad_fact_is_refused(workspace, fact):
    with pytest.raises(InputError):
        workspace.member("a").add_fact(*fact)


def test_with_opt_in_or_without_consent_people_stay_out_until_they_agree(workspace):
    workspace.import_(people=TABLES["people"].with_columns(consent=pl.col("id") != "c"))
    assert workspace.member("c").status() == "undecided"
    assert "c" not in workspace.people()["id"]
    workspace.member("c").set_status("in")
    assert "c" in workspace.recommend("a")["candidate"]

    workspace.import_(people=TABLES["people"], force=True)
    workspace.settings(opt_in=True)
    assert workspace.people()["id"].to_list() == ["c"]
    workspace.member("c").set_status("out")
    workspace.build()
    assert workspace.recommend_all().is_empty()
    for id in "ac":
        workspace.member(id).set_status("in")
    assert [card.person.id for card in workspace.member("a").suggestions()] == ["c"]
    assert workspace.totals().statuses == {"in": 2, "paused": 0, "out": 0, "undecided": 4}


def test_interest_is_told_only_when_it_is_mutual(workspace):
    before = seen_by_others(workspace, "a")
    assert not workspace.member("a").feedback("c", "interested", comment="Coffee?").mutual
    assert seen_by_others(workspace, "a") == before
    assert "Coffee" not in json.dumps(workspace.member("c").data())
    assert workspace.member("c").feedback("a", "interested").mutual
    assert [(card.person.id, card.mutual, card.comment) for card in workspace.member("a").answered()] == [
        ("c", True, "Coffee?")
    ]
    totals = asdict(workspace.totals())
    assert (totals["matches"], totals["comments"], totals["verdicts"]["interested"]) == (1, 1, 2)


def test_why_has_no_share_and_no_status_that_only_private_messages_explain(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.import_(messages=pl.DataFrame({"source": list("abcde"), "target": list("bcdef")}))
    assert workspace.why("a", "c").shares
    for found in (workspace.member("a").why(other) for other in "cf"):
        assert (found.shares, found.ties, found.score) == ([], [], None) and found.status != "no-reason"


def test_groups_are_named_only_to_their_members(workspace):
    ada = workspace.member("a")
    assert ada.filters().groups == ["Chess"]
    assert [card.person.id for card in ada.suggestions(group="chess")] == ["c"]
    for group in ("Carers", "No such"):
        with pytest.raises(InputError, match="You are in no group"):
            ada.suggestions(group=group)
    assert "Carers" not in str([ada.profile("c"), ada.why("c")])


def test_search_and_profile(workspace):
    ada = workspace.member("a")
    assert [[person.id for person in ada.search(text)] for text in ("zoe mul", "Zoe Mueller", "", "b@example.org")] == [
        ["b"],
        ["b"],
        [],
        [],
    ]
    assert [ada.profile(id).homepage for id in "bc"] == [None, "https://chen.example.org"]


def test_why_has_the_org_route_groups_and_people_in_common(workspace):
    assert sorted((tie.kind, tie.nodes[1:-1], tie.relations) for tie in workspace.member("a").why("c").ties) == [
        ("common", ["Dara Quill"], ["follows", "follows"]),
        ("group", ["Chess"], ["member", "member"]),
        ("org", ["Dara Quill", "Eli Stone"], ["reports to", "reports to", "manages"]),
    ]


def test_lists_asked_for_at_once_are_those_asked_for_one_by_one(tmp_path, tables):
    workspace = Workspace(tmp_path)
    workspace.import_(**tables)
    ids = workspace.people()["id"].to_list()
    workspace.feedback(ids[0], workspace.recommend(ids[0])["candidate"][0], "not-interested")
    pages = workspace.list_pages(Query(), [workspace.member(id) for id in ids])
    rows = [(id, card.person.id, card.reason) for id, page in zip(ids, pages, strict=True) for card in page.cards]
    listed = workspace.recommend_all().select("person", "candidate", "reason").rows()
    others = [workspace.person(other) for _, other, _ in listed]
    assert rows == [
        (*row[:2], beside_role(row[2], other.title, other.department))
        for row, other in zip(listed, others, strict=True)
    ]


def test_a_server_answers_from_its_build_until_a_child_process_has_made_the_next(workspace):
    serving = Workspace(workspace.path, serving=True)
    assert "c" in serving.recommend("a")["candidate"]
    workspace.import_(follows=pl.concat([TABLES["follows"], pl.DataFrame({"source": ["a"], "target": ["c"]})]))
    assert "c" in serving.recommend("a")["candidate"]
    while serving.builds.job.state == "running":
        time.sleep(0.02)
    assert "build" in workspace._store.manifest().derived
    assert "c" not in serving.recommend("a")["candidate"]


def test_a_server_never_answers_from_a_build_whose_ids_mean_other_people(workspace):
    serving = Workspace(workspace.path, serving=True)
    serving.recommend("a")
    workspace.import_(people=TABLES["people"].with_columns(pl.col("name", "email").reverse()))
    assert serving.member("a").person.name == "Fay Brook"


@pytest.mark.parametrize("seed", range(3))
def test_views_that_are_kept_are_those_that_the_wishes_would_give(seed):

    random, network = np.random.default_rng(seed), network_of(random_tables(seed=seed, size=40))
    for name, derive in VIEWS.items():
        network.views[name] = network._derived(name, derive)
    network.earlier, ids = [network.views], network.people["id"]
    facts = facts_of(network, np.arange(network.size)).sample(10, seed=seed)
    out = sorted(random.choice(network.size, 4, replace=False).tolist())
    frames = [
        pl.DataFrame({"person": ids[out], "status": "out"}, schema=STATUSES),
        facts.with_columns(person=ids.gather(facts["person"]), shown=pl.lit("[]")).select(*HIDDEN),
        pl.DataFrame([(ids[0], "affiliation", "New Place", None, None, None)], schema=ADDED, orient="row"),
    ]
    for only in range(4):
        overrides = Overrides(False, *(rows if i == only % 3 else rows.clear() for i, rows in enumerate(frames)))
        visible = with_overrides(network, overrides, out if only == 3 else ())
        afresh = Network(visible.tables, visible.link_kind)
        for name, derive in VIEWS.items():
            assert packed(visible._derived(name, derive).view) == packed(derive(afresh)), name
        assert any(visible._derived(name, derive) is network.views[name] for name, derive in VIEWS.items())


def packed(view):
    if isinstance(view, tuple):
        return [packed(part) for part in view]
    return np.asarray(view).tobytes()

"""Which tie a reason gives: the most informative one, never fame, and never what nearly everybody shares."""

import re

import polars as pl
import pytest
from networks import network_of, number_of, tables_of

import whomto
from whomto.engine.explain.role import beside_role
from whomto.engine.graph.people import Person
from whomto.engine.graph.sensitive import sensitive_subject
from whomto.introductions.talk import worded
from whomto.web.connections import connections

STAFF = [f"p{number:03}" for number in range(200)]


def staff(**columns):
    return [{"id": id_} | {name: value(at) for name, value in columns.items()} for at, id_ in enumerate(STAFF)]


def members(**groups):
    return [(person, group) for group, people in groups.items() for person in people]


def reason(a, b, **rows):
    return whomto.fit(**tables_of(**rows)).why(a, b).reason


def talk(a, b, rows, **options):
    network = network_of(tables_of(**rows))
    pair = pl.DataFrame({"person": [number_of(network, a)], "candidate": [number_of(network, b)]})
    return worded(network, pair, **options)["reason"].item()


def test_the_rarest_shared_group_is_named_and_what_most_share_is_no_reason():
    groups = members(**{"#lunch": STAFF, "general": STAFF[:20], "python": STAFF[:25], "bees": STAFF[:3]})
    recommender = whomto.fit(
        **tables_of(people=staff(timezone=lambda _: "UTC", country=lambda _: "NL"), memberships=groups)
    )
    assert recommender.why("p000", "p001").reason == "You share 4 groups, including bees"
    assert recommender.why("p000", "p010").reason == "You are both in the group python"
    assert recommender.why("p000", "p100").reason is None
    assert recommender.recommend("p100").is_empty()


def test_fame_alone_suggests_nobody_and_a_newcomer_gets_their_own_team():
    people = staff(manager_id=lambda at: STAFF[at // 10 * 10] if at % 10 else None)
    recommender = whomto.fit(**tables_of(people=people, follows=[(fan, "p199") for fan in STAFF[20:150]]))
    assert set(recommender.recommend("p001")["candidate"]) == set(STAFF[:10]) - {"p001"}


def test_three_steps_name_nobody_and_need_several_paths():
    follows = [("Ada", "Bo"), *(pair for via in ("Cy", "Di", "Fay") for pair in (("Bo", via), (via, "Eve")))]
    assert reason("Ada", "Eve", follows=follows) == "3 of their contacts know one of yours"
    assert reason("Ada", "Eve", follows=follows[:-1]) is None


def test_nobody_follows_anybody_in_an_undirected_graph():
    recommender = whomto.fit(follows=[("Ada", "Bo"), ("Bo", "Cy")], undirected=True)
    explanation = recommender.why("Ada", "Cy")
    assert explanation.reason == "You both know Bo"
    assert "follow" not in str(explanation).replace("followers", "")


@pytest.mark.parametrize(
    ("mine", "theirs", "is_related"),
    [
        ("Payroll Specialist", "Head of Payroll", True),
        ("Sales Development Manager", "Sales Development Representative", True),
        ("Sales Development Manager", "VP of Development", False),
        ("Field Marketing Manager", "Field Security Engineer", False),
        ("Jefe de Ventas", "Jefe de Cocina", False),
        ("Nurse (maternity leave)", "Accountant (maternity leave)", False),
        ("Senior Manager, Tax, APAC", "Senior Manager, Support, APAC", False),
    ],
)
def test_jobs_are_related_by_what_people_do_and_not_by_rank_or_region(mine, theirs, is_related):
    titles = [mine, theirs, *["Business Development"] * 40, *["Cook"] * 358]
    people = [{"id": f"p{at:03}", "title": title} for at, title in enumerate(titles)]
    expected = f"Their job is related to yours; they work as {theirs}" if is_related else None
    assert reason("p000", "p001", people=people) == expected


def test_without_titles_a_group_that_deals_with_them_says_what_they_do():
    follows = [("p000", "p050"), ("p050", "p060"), ("p001", "p060")]
    told = reason("p000", "p060", people=staff(), follows=follows, memberships=members(compiler=STAFF[:3]))
    assert told == "You follow p050, who follows them; they are followed by p001, who is in your group compiler"


def test_somebody_of_whom_nothing_is_known_is_called_new_only_if_their_first_link_is_recent():
    follows = [(person, "p199", f"2026-01-{day + 1:02}") for day, person in enumerate(STAFF[:20])]
    assert reason("p000", "p018", people=staff(), follows=follows).endswith(
        "; they had no contacts here until recently"
    )
    assert reason("p000", "p005", people=staff(), follows=follows) == "You both follow p199"
    assert reason("p000", "p018", people=staff(), follows=[link[:2] for link in follows]) == "You both follow p199"


def test_a_year_that_stands_in_a_name_is_not_repeated():
    facts = [{"person": who, "relation": "service", "entity": "PoetryFest 2017", "year": 2017} for who in ("Al", "Bo")]
    assert reason("Al", "Bo", facts=facts).count("2017") == 1


def test_a_reason_says_what_the_other_works_on_but_a_card_does_not_repeat_the_title():
    papers = [
        ("1", "Parsing poems", None, None, 2018, "Ada Lee;Bo Li"),
        ("2", "Robot ethics", None, None, 2019, "Bo Li;Cy Wu"),
    ]
    assert reason("Ada Lee", "Cy Wu", papers=papers) == 'You both wrote with Bo Li; they wrote "Robot ethics" (2019)'
    rows = {"people": staff(title=lambda at: f"Cook {at}"), "memberships": members(bees=STAFF[:2])}
    told = reason("p000", "p001", **rows)
    assert told == "You are both in the group bees; they work as Cook 1"
    assert beside_role(told, "Cook 1", None) == "You are both in the group bees"
    assert "Cook" not in talk("p000", "p001", rows, in_public=False)


def test_their_work_comes_before_the_passage_behind_a_shared_fact():
    hobby = {"relation": "hobby", "entity": "chess", "evidence": "I play chess"}
    facts = [hobby | {"person": who} for who in ("Ada", "Bo")]
    assert reason("Ada", "Bo", facts=facts).startswith('You both enjoy chess; their profile says "I play chess"')
    papers = [("1", "Robot ethics", None, None, 2019, "Bo")]
    told = reason("Ada", "Bo", people=[{"id": "Ada"}, {"id": "Bo"}], facts=facts, papers=papers)
    assert "You both enjoy chess" in told and "Robot ethics" in told and "profile" not in told


def test_a_count_of_co_authors_that_may_be_short_says_so():
    crowd = ";".join(f"Author No{number}" for number in range(40))
    papers = [
        {"title": name, "authors": f"{name};Via One;Via Two;Via Three;{crowd * long}"}
        for name, long in (("Ada Lee", 0), ("Bo Li", 0), ("Bo Li", 1))
    ]
    assert "and at least 2 others" in reason("Ada Lee", "Bo Li", papers=papers)
    assert "and 2 others" in reason("Ada Lee", "Bo Li", papers=papers[:2])


def test_an_introduction_never_names_the_group_that_people_signed_up_in():
    rows = {"people": staff(), "memberships": members(**{"#tea-time": STAFF[:4], "python": STAFF[:9]})}
    assert "#tea-time" in talk("p000", "p001", rows, in_public=False)
    assert talk("p000", "p001", rows, in_public=False, sign_up="Tea-Time").startswith(
        "You are both in the group python"
    )
    assert "python" not in talk("p000", "p001", rows, in_public=True)


@pytest.mark.parametrize(
    "name",
    [
        *("#mental-health-support", "ADHD_club", "LGBTQia+", "BlackEngineers", "bible study", "Betriebsrat"),
        *("union-organizing", "politics", "women-in-tech", "People of Colour", "sober-curious", "TMRG: Pride"),
        *("#womenintech", "Krebs-Selbsthilfe", "#prière", "Comité de empresa", "профсоюз", "労働組合の会", "노동조합"),
        *("aa-meetings", "ttc-journey", "nd-folks", "h1b", "ex-offenders", "#open-to-work", "domestic-violence"),
    ],
)
def test_a_sensitive_group_is_known_by_its_name(name):
    assert pl.select(sensitive_subject(pl.lit(name))).item()


def test_ordinary_groups_are_not_taken_for_sensitive():
    names = ["service-health", "Black Friday", "transport", "reunion", "disaster-recovery", "wg-embedded", "Healthcare"]
    assert pl.select(sensitive_subject(pl.lit(pl.Series(names)))).to_series().count() == 0


def test_lists_are_the_same_with_and_without_a_sensitive_group(tables):
    people = tables["people"]["id"].to_list()
    secret = tables_of(memberships=members(**{"#mental-health-support": people[::7]}))["memberships"]
    without, given = (
        whomto.fit(**tables | {"memberships": pl.concat([tables["memberships"], *more])}) for more in ([], [secret])
    )
    assert given.recommend_all().equals(without.recommend_all())
    assert set(given.recommend(people[0], group="#mental-health-support")["candidate"]) <= set(people[::7])


@pytest.mark.parametrize("kind", ["company", "conference"])
def test_what_a_card_names_is_the_first_path_on_the_page(kind):
    from whomto import demo

    recommender = whomto.fit(**getattr(demo, kind)(120))
    drawn = 0
    for goal in ("connect", "discover"):
        for person, candidate, told in (
            recommender.recommend_all(goal=goal)[::41].select("person", "candidate", "reason").rows()
        ):
            page = connections(recommender.why(person, candidate, goal=goal), Person("", "", None, None, None))
            lead = told.split("; ")[0]
            if not re.search(r'(?<!^)[A-Z"]|interested in', lead):
                continue  # It names nothing, as in "they follow you".
            first = page.sections[0]
            stops = [box.stop.name for box in getattr(page, f"{first}_drawn")["slim"].boxes if box.stop.look != "end"]
            sentence = page.org if first == "org" else page.ties[0] if first == "ties" else page.paths[0].sentence
            assert any(stop in lead and stop in sentence for stop in stops), (told, sentence, stops)
            drawn += 1
    assert drawn > 30


def test_every_tie_in_a_reason_is_drawn():
    follows = [("Ada", "Bo"), *(pair for via in ("Cy", "Di", "Fay") for pair in (("Bo", via), (via, "Eve")))]
    (tie,) = whomto.fit(**tables_of(follows=follows)).why("Ada", "Eve").ties
    assert tie.nodes == ["Ada", "One of your contacts", "3 of their contacts", "Eve"]
    people = staff(title=lambda at: ("Payroll Specialist", "Head of Payroll", "Cook")[min(at, 2)])
    (tie,) = whomto.fit(**tables_of(people=people)).why("p000", "p001").ties
    assert tie.nodes == ["p000", "Head of Payroll", "p001"]
    follows = [("p000", "p050"), ("p050", "p060"), ("p001", "p060")]
    tables = tables_of(people=staff(), follows=follows, memberships=members(compiler=STAFF[:3]))
    assert [tie.nodes[1] for tie in whomto.fit(**tables).why("p000", "p060").ties] == ["p050", "p001"]


def test_front_matter_and_volume_numbers_are_not_told():
    papers = [
        ("1", "Parsing poems", None, None, 2018, "Ada Lee;Bo Li"),
        ("2", "Preface", None, None, 2019, "Bo Li;Cy Wu"),
    ]
    assert reason("Ada Lee", "Cy Wu", papers=papers) == "You both wrote with Bo Li"
    volume = "Proceedings of the Poetry Conference (Volume 2: Short Papers)"
    facts = [{"person": who, "relation": "service", "entity": volume} for who in ("Al", "Bo")]
    assert reason("Al", "Bo", facts=facts) == "You both helped to run the Poetry Conference"


@pytest.mark.parametrize("firm", ["High Volume Records", "Acme Technical Papers"])
def test_only_the_name_of_proceedings_is_shortened(firm):
    facts = [{"person": who, "relation": "employment", "entity": firm} for who in ("Al", "Bo")]
    assert reason("Al", "Bo", facts=facts) == f"You both worked at {firm}"


def test_the_authors_of_one_paper_do_not_fill_a_discover_list():
    authors = [f"Author {letter}x" for letter in "ABCDEFGH"]
    papers = [
        {"title": "Scoring student essays", "authors": "Ada Lee"},
        {"title": "Scoring student essays quickly", "authors": ";".join(authors)},
        *({"title": f"Scoring student essays in {land}", "authors": f"Bo {land}"} for land in ("Peru", "Mali", "Laos")),
        *({"title": f"Robot{number} welding{number}", "authors": f"Cy No{number}"} for number in range(60)),
    ]
    names = whomto.fit(**tables_of(papers=papers)).recommend("Ada Lee", goal="discover", k=5)["name"]
    assert (len(names), names.is_in(authors).sum()) == (5, 2)

"""What one person seeks against what another offers, and the privacy of a job search."""

from dataclasses import replace

import polars as pl
import pytest
import registrations
from networks import network_of, tables_of

import whomto
from whomto.engine.text.intent_phrases import Intent
from whomto.engine.text.passages import passages

PEOPLE = pl.DataFrame(
    [
        ("seeker", "Sam Seeker", "Acme Inc.", "sam@gmail.com", "I design compilers. Looking for a new job, from May."),
        ("boss", "Bo Boss", "ACME Robotics", "bo@gmail.com", "We are hiring people for our compilers"),
        ("mail", "Max Mail", "Other", "max@mail.acme.co.uk", "We are hiring people for our compilers"),
        ("blank", "Blair Blank", None, None, "We are hiring people for our compilers"),
        ("outside", "Olu Outside", "Globex", "olu@gmail.com", "We are hiring people for our compilers"),
        ("peer", "Pat Peer", "Initech", None, "Compilers, mostly"),
    ],
    ["id", "name", "affiliation", "email", "about"],
    orient="row",
)


@pytest.fixture
def workspace(tmp_path):
    workspace = whomto.Workspace(tmp_path)
    workspace.import_(attendees=PEOPLE)
    return workspace


def seen_by(workspace, reader):
    me = workspace.member(reader)
    lists = [me.suggestions(goal=goal, subject=s) for goal in ("connect", "discover") for s in (None, "compilers")]
    return str([lists, me.profile("seeker"), me.why("seeker"), me.search("sam"), me.search("new job in May")])


@pytest.mark.parametrize(
    ("answer", "intent"),
    [
        ({"about": "We make drones and are raising a seed round"}, Intent.RAISING),
        ({"seeks": "Investors"}, Intent.RAISING),
        ({"offers": "Funding"}, Intent.INVESTING),
        ({"offers": "Fundraising advice"}, 0),
        ({"about": "We make drones. Fundraising now"}, Intent.RAISING),
        ({"about": "Write to me if your company is hiring"}, Intent.JOB_SEEKING),
        ({"title": "Partner", "affiliation": "Birch Ventures"}, Intent.INVESTING),
        ({"title": "Investor Relations Manager"}, 0),
        ({"seeks": "A senior engineer role"}, Intent.JOB_SEEKING),
        ({"seeks": "A senior engineer"}, Intent.HIRING),
        ({"about": "Looking for companies that are hiring"}, Intent.JOB_SEEKING),
        ({"about": "We make drones, and are not hiring"}, 0),
        ({"about": "A job scheduler for raising throughput"}, 0),
        ({"seeks": "customers, a mentor"}, Intent.SELLING | Intent.WANTING_A_MENTOR),
        ({"title": "Founder", "about": "Drones. Happily bootstrapped."}, 0),
    ],
)
def test_set_phrases(answer, intent):
    found = passages(network_of(tables_of(people=[{"id": "a"} | answer]))).intent
    assert sum({*found.tolist()}) == intent


def test_a_job_search_is_shown_only_to_people_at_another_firm(workspace):
    reason = workspace.recommend("outside")["reason"][0]
    assert reason == 'They are open to a new job: "I design compilers. Looking for a new job, from May"'
    assert workspace.recommend("seeker")["reason"].str.starts_with("They are hiring").sum() == 2
    workspace.member("boss").correct_fact("affiliation", "ACME Robotics", to="Elsewhere")
    assert "I design compilers" in seen_by(workspace, "blank")
    for colleague in ("boss", "mail", "blank"):
        assert "job" not in seen_by(workspace, colleague)
        assert workspace.features([(colleague, "seeker")])["complement"][0] == 0
    assert workspace.search("new job in May").is_empty()
    assert "job" not in "".join(workspace.recommend("peer")["reason"])
    assert workspace.member("seeker").words().job_search == "Looking for a new job, from May"


@pytest.mark.parametrize("department", [None, "Compilers"])
def test_at_an_event_colleagues_read_none_of_each_others_answers(tmp_path, department):
    workspace, unknown_words = whomto.Workspace(tmp_path), "Compilers. Đang tìm việc mới"
    about = pl.when(id="seeker").then(pl.lit(unknown_words)).otherwise(pl.lit("Compilers"))
    workspace.import_(
        attendees=PEOPLE.with_columns(about=about, seeks=pl.lit("Compilers"), department=pl.lit(department, str))
    )
    assert unknown_words in seen_by(workspace, "outside")
    for colleague in ("boss", "mail"):
        me = workspace.member(colleague)
        assert "việc" not in seen_by(workspace, colleague)
        assert not me.search("việc") and not me.suggestions(subject="việc")
    assert "việc" not in "".join(workspace.rounds.pair(size=6).rows["reason"])


@pytest.mark.parametrize(
    ("shown", "hidden"),
    [
        ("Ich baue Compiler und", "suche eine Stelle"),
        ("Je fais de la recherche en chimie.", "Ouverte à de nouvelles opportunités"),
        ("Trabajo en logística.", "Busco algo nuevo"),
        ("I run the job scheduler.", "I'm leaving in June"),
        ("検索の開発;", "転職を考えています"),
    ],
)
def test_a_job_search_among_a_description_is_hidden_from_the_staff(tmp_path, shown, hidden):
    workspace = colleagues(tmp_path, about=[f"{shown} {hidden}", None])
    assert workspace.member("b").profile("a").words == {"about": shown.rstrip(".;")}
    assert workspace.member("a").words().job_search == hidden


@pytest.mark.parametrize("hint", ["Applying elsewhere", "On my way out", "Listening to offers"])
def test_a_short_hint_is_not_drowned_by_the_rest_of_an_answer(encoder, tmp_path, hint):
    work = "I build the billing system and look after its databases"
    workspace = colleagues(tmp_path, about=[f"{work}. {hint}", "I recruit engineers and write our job ads"])
    assert workspace.member("b").profile("a").words == {"about": work}
    assert "job ads" in workspace.member("a").profile("b").words["about"]


def test_an_investor_by_title_is_not_quoted_by_a_bare_topic():
    people = {
        "id": ["a", "b"],
        "title": ["Founder", "Angel investor"],
        "topics": "Storage",
        "seeks": ["Investors", None],
    }
    assert (
        'They invest: "Angel investor ... Storage"' in whomto.fit(attendees=pl.DataFrame(people)).why("a", "b").reason
    )


def test_on_a_staff_list_everybody_is_a_colleague(tmp_path):
    workspace = whomto.Workspace(tmp_path)
    workspace.import_(people=PEOPLE.with_columns(department="id"))
    assert "job" not in seen_by(workspace, "outside")


def test_what_two_people_read_together_tells_of_no_job_search(workspace):
    from whomto.introductions.talk import worded

    network = workspace._data.built()[0]
    seeker, outside = (network.people["id"].index_of(id) for id in ("seeker", "outside"))
    pairs = pl.DataFrame({"person": [seeker, outside], "candidate": [outside, seeker]})
    text = " ".join(worded(network, pairs, in_public=True)["reason"])
    assert "compilers" in text and "job" not in text and "They are hiring" not in text


def test_complements_count_in_a_network_that_the_build_has_to_join_again(workspace):
    workspace.build()
    store = workspace._store
    store.commit(replace(store.manifest(), derived={}))  # As after an upgrade.
    assert workspace.features([("outside", "seeker")])["complement"][0] > 0


def test_a_search_for_a_role_in_a_field():
    about = ["I invest in farming", "I invest in games", "Farming startup, looking for investors", "Our fund backs art"]
    fitted = whomto.fit(attendees=pl.DataFrame({"id": list("abcd"), "about": about}))
    assert fitted.search("investors in farming")["candidate"][0] == "a"
    assert sorted(fitted.search("investors")["candidate"][:3]) == ["a", "b", "d"]


def test_a_wish_meets_an_offer_in_both_directions():
    people = {"id": ["a", "b", "c"], "seeks": ["Kubernetes", None, "Kubernetes"], "offers": [None, "Kubernetes", None]}
    fitted = whomto.fit(attendees=pl.DataFrame(people).with_columns(name="id"))
    assert fitted.recommend("a").select("candidate", "reason").row(0) == (
        "b",
        'They may have what you are looking for: "Kubernetes"',
    )
    assert fitted.recommend("b")["reason"].to_list() == ['You may have what they are looking for: "Kubernetes"'] * 2


@pytest.mark.parametrize("wording", ["LOOSE", "VARIED"])
def test_founders_get_investors_and_job_seekers_get_employers_in_their_field(encoder, wording):
    fitted = whomto.fit(attendees=registrations.registrations(getattr(registrations, wording)))
    shares = registrations.shares(fitted.recommend_all(goal="discover"))
    for role in ("founder", "investor", "seeker"):
        wanted, in_field = shares[role]
        assert wanted >= 1 / 3 and in_field > 0.6, (role, shares)


def colleagues(tmp_path, **columns):
    workspace = whomto.Workspace(tmp_path)
    people = {"id": ["a", "b"], "name": ["Ann Aho", "Bo Berg"], "department": ["Sales", "Legal"]}
    workspace.import_(people=pl.DataFrame(people | {"offers": [None, "Compilers and Kubernetes"]} | columns))
    return workspace


def test_colleagues_read_a_wish_only_if_it_is_known_to_be_no_job_search(tmp_path):
    workspace = colleagues(tmp_path)
    ann, bo = workspace.member("a"), workspace.member("b")
    for wish in ("Greener pastures in compilers", "Eine Stelle im Compilerbau", "Advice on compilers interviews"):
        ann.set_words(seeks=wish)
        assert wish not in str([bo.profile("a"), bo.suggestions(), bo.search(wish)])
        assert ann.words().job_search == wish
    for wish in ("Help with Rust", "Kubernetes", "A mentor"):
        ann.set_words(seeks=wish)
        assert bo.profile("a").words == {"seeks": wish}


def test_a_hidden_wish_counts_in_its_writers_own_list_but_not_on_a_card(tmp_path):
    workspace = colleagues(tmp_path, seeks=["Next: compilers and Kubernetes", None])
    assert workspace.features([("a", "b"), ("b", "a")])["complement"].sign().to_list() == [1, 0]
    assert "looking for" not in "".join(workspace.rounds.pair().rows["reason"])


@pytest.mark.parametrize(
    "title", ["Engineer | #OpenToWork", "Engineer (looking for a new role)", "Open to work, Engineer"]
)
def test_a_job_search_is_taken_out_of_titles_and_topics(tmp_path, title):
    workspace = colleagues(tmp_path, title=[title, None], topics=["Rust, seeking new opportunities, job search", None])
    seen, ann = workspace.member("b").profile("a"), workspace.member("a")
    assert (seen.person.title, seen.words) == ("Engineer", {})
    assert {fact.entity for fact in seen.facts} == {"Rust", "job search"}
    assert "seeking new opportunities" in ann.words().job_search
    for edit in ({"title": title}, {"topics": title}):
        with pytest.raises(whomto.InputError, match="Your colleagues see"):
            ann.set_words(**edit)


def test_a_firm_that_is_missing_or_typed_opens_no_job_search(workspace):
    workspace.member("blank").add_fact("affiliation", "Elsewhere")
    assert "job" not in seen_by(workspace, "blank")
    workspace.member("blank").hide_fact("affiliation", "Elsewhere")
    workspace.member("blank").set_words(about="Looking for a new job")
    assert workspace.member("outside").profile("blank").words == {}

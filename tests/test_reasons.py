"""Reasons are true of the input, and use only what their reader may see."""

import re
from itertools import chain

import polars as pl
import pytest
from networks import Plain, lists_of, network_of, only, pairs_among

from whomto.engine.features import SENSOR_FAMILIES, circles, contacts
from whomto.engine.features.distant import three_steps
from whomto.engine.kernels.arrays import Pairs
from whomto.engine.ranking.methods import SIGNALS

TOPICS = {signal.topic.label: signal.topic for signal in SIGNALS.values() if signal.topic.tie}
NAME, COUNT = r"(?P<who>Person\d+)", r"(?P<count>\d+)"


def claims(plain, you, them):
    """For each wording, whether it is true, or the set that its name and count must come from."""
    out, into, active = plain.followees, plain.followers, plain.active
    me, other, steps = plain.people[you], plain.people[them], plain.steps(you, them)
    mp1, mp2 = out[you] & into[them] & active, into[you] & out[them] & active
    mp3, mp4 = into[you] & into[them] & active, out[you] & out[them] & active
    shared = plain.groups[you] & plain.groups[them]
    received = [row for row in plain.messages if row[:2] == (them, you)]
    mine = {p for a, b, _ in plain.messages if you in (a, b) for p in (a, b)} - {you}
    theirs = {p for a, b, public in plain.messages if public and them in (a, b) for p in (a, b)} - {them}
    their_manager = {plain.manager[them]} & active
    up, down = steps or (-1, -1)
    head = plain.line(you)[up] if steps else ""
    their_team = {plain.manager[them], *plain.peers(them)} & out[you] & active
    others = r"(?: and (?P<others>\d+) others?)?"

    def same(*columns):
        return all(me[column] == other[column] is not None for column in columns)

    def followed_from(circle, where):
        found = circle & into[them] & active
        return {
            f"they are followed by {NAME}, who is {where}": found,
            f"they are followed by {COUNT} people {where}, including {NAME}": found,
        }

    def in_your_team(match):
        teams = [{head, *plain.reports[head]} for head in (you, plain.manager[you]) if head]
        return any(is_named_and_counted(match, team & into[them] & active) for team in teams)

    colleagues = {p for p, row in plain.people.items() if row["department"] == me["department"]}
    by_group = [followed_from(plain.members[group], f"in your group {group}") for group in plain.groups[you]]
    return {
        "they follow you": you in out[them],
        f"you follow {NAME}, who follows them": mp1,
        f"{COUNT} people you follow, including {NAME}, follow them": mp1,
        f"they follow {NAME}, who follows you": mp2,
        f"they follow {COUNT} of your followers, including {NAME}": mp2,
        f"you are both followed by {NAME}": mp3,
        f"{COUNT} people, including {NAME}, follow you both": mp3,
        f"you both follow (?:{COUNT} people, including )?{NAME}": mp4,
        rf"(?:you are both in the group|you share {COUNT} groups, including) (?P<who>Group\d+)": shared,
        f"you follow their manager, {NAME}": their_manager & out[you],
        f"you follow {NAME}{others} in their team": their_team,
        f"you follow {NAME}{others} in the team that they lead": plain.reports[them] & out[you] & active,
        **dict.fromkeys(followed_from(set(), "in your team"), in_your_team),
        **followed_from(colleagues, f"in {me['department']}"),
        **dict(chain(*(wordings.items() for wordings in by_group))),
        "they have been in touch with you twice": len(received) == 2,
        f"they have been in touch with you(?: {COUNT} times)?": received,
        f"you have both been in touch with {NAME}{others}": mine & theirs & active,
        "they are your manager": steps == (1, 0),
        "they report to you": steps == (0, 1),
        f"you both report to {NAME}": steps == (1, 1) and their_manager,
        "you have the same manager": steps == (1, 1),
        f"your manager, {NAME}, reports to them": steps == (2, 0) and {plain.manager[you]} & active,
        "they are your manager's manager": steps == (2, 0),
        "they lead your part of the organisation": down == 0,
        f"they report to {NAME}, who works under you": up == 0 and their_manager,
        f"they report to your teammate {NAME}": steps == (1, 2) and their_manager,
        f"they report to {NAME}, who leads your part of the organisation": down == 1 and their_manager,
        f"you are both in the part of the organisation that {NAME} leads": {head} & active,
        f"they are {up + down} steps from you in the org chart": True,
        f"you both work as {me['title']} in {me['department']}": same("title", "department"),
        f"you both work in {me['department']}": same("department"),
        f"you both work as {me['title']}": same("title"),
        "you are based in the same place": same("latitude", "longitude"),
        "they are based 22 km from you": same("longitude") and {me["latitude"], other["latitude"]} == {52.5, 52.7},
        f"you are both based in {me['country']}": same("country"),
        f"they lead a team of {COUNT}": plain.reports[them] & active,
        "they had no contacts here until recently": True,
        f"they work as {other['title']}": True,
        f"they work in {other['department']}": True,
    }


def is_named_and_counted(match, truth):
    said = match.groupdict()
    count = int(said.get("count") or 1) + int(said.get("others") or 0)
    return count == len(truth) and ("who" not in said or said["who"].replace("Person", "p") in truth)


def is_true(clause, wordings):
    for pattern, truth in wordings.items():
        if match := re.fullmatch(pattern, clause):
            if isinstance(truth, bool):
                return truth
            return truth(match) if callable(truth) else is_named_and_counted(match, truth)
    pytest.fail(f"No check fits the clause '{clause}'.")


@pytest.fixture(scope="module")
def plain(tables):
    return Plain(tables)


@pytest.fixture(scope="module", params=["follows", "messages", "papers"])
def some_tables(request, tables):
    """Tables whose links are of each kind."""
    left_out = {"follows": (), "messages": ("follows",), "papers": ("follows", "messages")}[request.param]
    return only(tables, *(name for name in tables if name not in left_out))


def topics_with_data(network):
    return [
        TOPICS[label]
        for label in TOPICS
        if any(s.topic.label == label and s.has_data(network) for s in SIGNALS.values())
    ]


def all_that_is_said(network, reader, others):
    """Each topic's clause on each of the others, and its details on a few of them."""
    number = {person: row for row, person in enumerate(network.people["id"])}
    pairs = Pairs.of([number[reader]] * len(others), [number[other] for other in others])
    said = {}
    for topic in topics_with_data(network):
        said[topic.label] = list(topic.reason(network, pairs))
        if topic.distant_tie:
            said[topic.label] += list(topic.distant_tie(network, pairs).clauses)
        if topic.details:
            said[topic.label] += chain(*(topic.details(network, number[reader], number[b]) for b in others[::4]))
    return said


def test_every_clause_is_true(network, plain):
    named, pairs = pairs_among(network, sorted(plain.active))
    signals = [*chain(*SENSOR_FAMILIES.values()), contacts.DIRECT, contacts.PATHS]
    topics = {circles.YOUR_DEPARTMENT, *(signal.topic for signal in signals)}
    ties = [tie for topic in topics for tie in (topic.tie, topic.distant_tie) if tie not in (None, three_steps)]
    clauses = [tie(network, pairs).clauses for tie in ties]
    assert all(any(column) for column in clauses)
    for (you, them), *said in zip(named, *clauses, strict=True):
        wordings = claims(plain, you, them)
        for clause in filter(None, said):
            assert is_true(clause, wordings), (you, them, clause)


@pytest.mark.parametrize("method", ["sensor", "aa"])
def test_the_reasons_in_a_list_are_about_their_own_pair(network, fitted, plain, method):
    found = lists_of(network, fitted(method))
    assert found.height > 400
    for you, them, reason in found.select("person", "candidate", "reason").rows():
        tie, *additions = (reason[0].lower() + reason[1:]).split("; ")
        for clause in [tie, *(clause for clause in additions if not clause.startswith('they wrote "'))]:
            assert is_true(clause, claims(plain, you, them)), (you, them, reason)


def test_leavers_and_other_peoples_groups_are_never_named(some_tables, plain):
    network = network_of(some_tables)
    for reader in sorted(plain.active)[::4]:
        text = " ".join(chain(*all_that_is_said(network, reader, sorted(plain.active - {reader})).values()))
        assert {f"p{number}" for number in re.findall(r"Person(\d+)", text)} <= plain.active
        assert set(re.findall(r"Group\d+", text)) <= plain.groups[reader]


@pytest.mark.parametrize("reader", ["p001", "p020", "p041"])
def test_other_peoples_private_rows_change_no_wording(some_tables, plain, reader):
    visible = {name: rows for name, rows in some_tables.items() if name != "posts"}
    if "messages" in visible:
        is_own = (pl.col("source") == reader) | (pl.col("target") == reader)
        visible["messages"] = visible["messages"].filter(is_own | pl.col("public"))
    visible["memberships"] = visible["memberships"].filter(pl.col("group").is_in(plain.groups[reader]))
    others = sorted(plain.active - {reader})
    everything, permitted = (all_that_is_said(network_of(given), reader, others) for given in (some_tables, visible))
    assert any(chain(*permitted.values()))
    for label, said in everything.items():
        assert said == permitted.get(label, [""] * len(said)), label

"""The plain answer: how the lists that members see would have done, and whether a simple rule does as well."""

from typing import NamedTuple

from whomto.engine.candidates.query import Goal, Query
from whomto.engine.graph.links import are_mutual
from whomto.engine.ranking.time_split import TimeSplit
from whomto.evaluate import lists
from whomto.evaluate.backtest import MOST_PEOPLE, Backtest, K, Scored
from whomto.evaluate.contest import DESCRIPTIONS, SIMPLE_RULES
from whomto.evaluate.metrics import FEWEST_PEOPLE, mean, wilcoxon
from whomto.evaluate.results import Cell, Chart, Column, Experiment, Result, Table

LISTS = Experiment("lists", "The lists that members see")

_CLEAR = 0.05
_LINKED = {"follows": "followed", "messages": "first wrote to", "papers": "first wrote a paper with"}
_COLUMNS = [
    Column("lists", "Lists"),
    Column("people", "People", "count"),
    Column("links", "New links", "count"),
    Column("foreseen", f"In the top {K}", "share"),
    Column(f"ndcg@{K}", f"NDCG@{K}", "score"),
]


class _Comparison(NamedTuple):
    """whomto's lists for one goal, beside those of the simple rule that foresaw the most links."""

    goal: Goal
    ours: Scored
    rule: str
    theirs: Scored
    is_sample: bool

    def verdict(self) -> str:
        ours, theirs = (scored.hits.sum(axis=1) for scored in (self.ours, self.theirs))
        if ours.sum() == theirs.sum() or wilcoxon(ours, theirs) >= _CLEAR:
            return "That rule does about as well as whomto here: the difference could be chance."
        return "whomto does clearly better." if ours.sum() > theirs.sum() else "That rule does better than whomto here."

    def sentences(self, test: Backtest) -> str:
        people = f"{'a sample of ' * self.is_sample}{len(self.ours.hits):,} people"
        whom = "whom they would not have met anyway" if self.goal == "discover" else "new"
        if test.is_dated:
            linked = "got to know" if are_mutual(test.network) else _LINKED[test.network.link_kind]
            opening = f"From {test.date} on, {people} {linked} somebody {whom}"
        else:
            opening = f"The held-out links join {people} to somebody {whom}"
        links, ours, theirs = int(self.ours.relevant.sum()), self.ours.hits.sum(), self.theirs.hits.sum()
        return (
            f"{opening}. Their {self.goal} lists of {K} would have held {ours:,} of these {links:,} links "
            f"({ours / links:.0%}). The best simple rule, {DESCRIPTIONS[self.rule]}, held {theirs:,} "
            f"({theirs / links:.0%}). {self.verdict()}"
        )

    def rows(self) -> list[list[Cell]]:
        def row(who: str, scored: Scored) -> list[Cell]:
            links = scored.relevant.sum()
            return [f"{self.goal}: {who}", len(scored.hits), links, scored.hits.sum() / links, mean(scored.ndcg())]

        return [row("whomto", self.ours), row("simple rule", self.theirs)]


def plain_answer(test: Backtest) -> tuple[str, Result]:
    """Return the headline, which is about `discover` wherever that can be tested, and the figures for both goals."""
    found = [_compare("connect", test.scores, test.lead, test.split)]
    not_obvious = test.split.not_obvious()
    if len(people := lists.sample(not_obvious.people(), MOST_PEOPLE)) >= FEWEST_PEOPLE:
        scores = {
            name: Scored.of(not_obvious.later, people, test.contest.lists(name, people, Query(goal="discover")))
            for name in dict.fromkeys([test.lead, *SIMPLE_RULES])
        }
        found.insert(0, _compare("discover", scores, test.lead, not_obvious))
        sentence = "Members open on discover. They can switch to connect, which has the likeliest links. "
        sentence += found[1].sentences(test)
    else:
        sentence = "Nearly all new links were to people whom one would meet anyway, so discover cannot be tested."
    notes = [
        "The best simple rule is chosen with hindsight. For discover it is held to the same rules as whomto: nobody "
        "whom one would meet anyway, and nobody in too many lists."
    ]
    table = Table(_COLUMNS, [row for comparison in found for row in comparison.rows()])
    chart = Chart("bars", f"Share of the new links that were in the top {K}", ["foreseen"], str(table.rows[0][0]))
    return found[0].sentences(test), LISTS.found(sentence, table, chart, notes)


def _compare(goal: Goal, scores: dict[str, Scored], lead: str, split: TimeSplit) -> _Comparison:
    rule = max((name for name in SIMPLE_RULES if name != lead), key=lambda name: scores[name].hits.sum())
    return _Comparison(goal, scores[lead], rule, scores[rule], len(scores[lead].hits) < len(split.people()))

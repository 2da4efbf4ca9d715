"""What came of the introductions, as totals that never cover fewer than five people."""

from datetime import UTC, datetime

import numpy as np
import polars as pl

from whomto.engine.graph.keys import rows_of
from whomto.engine.graph.network import Network
from whomto.introductions.options import NEW_FOR_DAYS
from whomto.introductions.roster import arrivals
from whomto.introductions.round_log import RoundLog, RoundRecord
from whomto.introductions.seats import companions
from whomto.lists.live import LiveData
from whomto.privacy.totals import FEWEST

WHOLE_TIME = "all"
_PEOPLE = {
    "took_part": pl.col("person").is_not_null(),
    "answered": pl.col("met").is_not_null(),
    "met": pl.col("met"),
    "useful": pl.col("useful"),
    "newcomers": pl.col("is_new"),
}
_ANSWERS = {"person": pl.String, "candidate": pl.String, "met": pl.Boolean, "useful": pl.Boolean}
_COLUMNS = {"programme": pl.String, "month": pl.String} | dict.fromkeys((*_PEOPLE, "new_ties"), pl.Int64)


def outcomes(data: LiveData) -> pl.DataFrame:
    """Return a row for each programme's whole time, and one for each of its months. `Workspace.outcomes` has more."""
    network, log = data.network(), RoundLog(data.store.database)
    if not (rounds := [_meetings(network, log, record) for record in log.records() if record.published]):
        return pl.DataFrame(schema=_COLUMNS)
    meetings = pl.concat(rounds).with_columns(
        one=pl.min_horizontal("person", "candidate"), other=pl.max_horizontal("person", "candidate")
    )
    has_met = pl.col("met").fill_null(False)
    first_met = pl.col("round") == pl.when(has_met).then("round").min().over("one", "other")
    meetings = meetings.with_columns(is_tie=has_met & first_met & pl.col("across"))

    def at_least(people: pl.Expr, figure: pl.Expr) -> pl.Expr:
        return pl.when(people.n_unique() >= FEWEST).then(figure.n_unique())

    fitting = _PEOPLE | {"new_ties": pl.col("is_tie")}
    meetings = meetings.with_columns(_is_counted(meetings, fits).alias(f"in {name}") for name, fits in fitting.items())
    figures = {name: at_least(who := pl.col("person").filter(f"in {name}"), who) for name in _PEOPLE}
    figures["new_ties"] = at_least(*(of.filter("in new_ties") for of in (pl.col("person"), pl.struct("one", "other"))))
    tables = (
        rows.group_by("programme", "month").agg(**figures)
        for rows in (meetings.with_columns(month=pl.lit(WHOLE_TIME)), meetings)
    )
    return pl.concat(tables).sort("programme", pl.col("month") != WHOLE_TIME, "month").cast(pl.Schema(_COLUMNS))


def discreet(figures: pl.DataFrame) -> pl.DataFrame:
    """Return outcomes for the web app's admin: what rests on answers is rounded down to a multiple of five."""
    return figures.with_columns((pl.col("answered", "met", "useful", "new_ties") // FEWEST * FEWEST).replace(0, None))


def _is_counted(meetings: pl.DataFrame, fits: pl.Expr) -> pl.Series:
    """Return which rows count for a figure. Months too small to show count only if together they add five people.

    Otherwise the whole time less the months that are shown would give a smaller figure away.
    """
    person, programme = pl.col("person"), "programme"
    rows = meetings.with_columns(fits=fits.fill_null(False))
    rows = rows.with_columns(
        shown=pl.col("fits") & (person.filter("fits").n_unique().over(programme, "month") >= FEWEST)
    )
    rows = rows.with_columns(added=pl.col("fits") & ~pl.col("shown").any().over(programme, "person"))
    are_enough = person.filter("added").n_unique().over(programme) >= FEWEST
    return rows.select(pl.col("shown") | (pl.col("fits") & are_enough)).to_series()


def _meetings(network: Network, log: RoundLog, record: RoundRecord) -> pl.DataFrame:
    """Return a row for each person and companion, by key. Those who have left since still count."""
    said = [(*pair, answer.met, answer.useful) for (_, *pair), answer in log.answers(number=record.number).items()]
    pairs = companions(log.seats([record.number]))
    pairs = pairs.join(pl.DataFrame(said, _ANSWERS, orient="row"), on=["person", "candidate"], how="left")
    mine, theirs = (rows_of(network, pairs[end]) for end in ("person", "candidate"))
    department, came, when = network.people["department"], arrivals(network), record.slot or record.time
    new_after = min(when / 86_400, np.nanmax(came, initial=-np.inf)) - NEW_FOR_DAYS
    return pairs.with_columns(
        programme=pl.lit(record.programme.name),
        month=pl.lit(f"{datetime.fromtimestamp(when, UTC):%Y-%m}"),
        across=department.gather(mine) != department.gather(theirs),
        is_new=pl.Series(came > new_after).gather(mine),
    )

"""Papers, their authors and the things that facts name, each as one node."""

import polars as pl

from whomto.network.names import name_key
from whomto.network.network import UNDATED
from whomto.network.tables import Tables


def year_time() -> pl.Expr:
    return pl.datetime(pl.col("year"), 1, 1).dt.epoch("us").fill_null(UNDATED)


def paper_table(papers: pl.DataFrame) -> pl.DataFrame:
    """Each paper once, in an order that depends only on the papers."""
    return papers.unique().sort(pl.all())


def bylines(papers: pl.DataFrame, tables: Tables, notes: list[str]) -> pl.DataFrame:
    """A row for each author of each paper: `paper`, `position`, `year`, and `person` as written."""
    paper = pl.int_range(pl.len(), dtype=pl.Int32)
    rows = papers.select("year", paper=paper, person=pl.col("authors").str.split(";")).explode("person")
    rows = rows.with_columns(pl.col("person").str.strip_chars()).filter(pl.col("person") != "")
    return rows.with_columns(position=pl.int_range(pl.len(), dtype=pl.Int32).over("paper"))


def fact_tables(facts: pl.DataFrame, people: pl.DataFrame, papers: pl.DataFrame, notes: list[str]) -> Tables:
    """The network's `papers`, `entities` and `facts`."""
    facts = facts.with_columns(key=name_key(pl.col("entity")))
    entities = facts.group_by("key").agg(name=pl.col("entity").min(), type=pl.col("entity_type").min())
    entities = entities.sort("key").with_row_index("node", people.height + papers.height)
    facts = facts.join(entities, on="key").with_columns(pl.col("node").cast(pl.Int32), time=year_time())
    columns = ["person", "relation", "node", "year", "end_year", "source", "evidence", "time"]
    return {
        "papers": papers.drop("authors"),
        "entities": entities.select("name", "type"),
        "facts": facts.select(columns).unique().sort(pl.all()),
    }

"""Submissions and their authors. That somebody submitted is confidential until it is accepted."""

import polars as pl

from whomto.engine.graph.tables import Tables
from whomto.errors import Fix, InputError
from whomto.ingest.readers.conference.forms import one_each
from whomto.ingest.readers.export import Options, table
from whomto.notes import counted


def refuse_unknown_decisions(file: str, remedy: str, options: Options) -> None:
    """Stop an import of people who may have been rejected, unless the user wants them all."""
    if not options.private:
        raise InputError(
            f"{file} does not say whose submission was accepted, so it may list people who are not coming. {remedy}",
            fix=Fix("If all of them are coming", "private"),
        )


def submitted(
    system: str,
    people: pl.DataFrame,
    submissions: pl.DataFrame,
    authorships: pl.DataFrame,
    options: Options,
    notes: list[str],
) -> Tables:
    """The authors as attendees, and their papers.

    `submissions` has id, title, abstract, year, keywords (a list) and accepted; `authorships` has paper and person.
    Nothing is kept of one that is not known to be accepted, not even who wrote it together.
    """
    submissions = (
        submissions.drop_nulls("id").sort("accepted", nulls_last=True, maintain_order=True).unique("id", keep="first")
    )
    submissions = submissions.with_columns(pl.col("title").str.replace_all(r"\s+", " "))
    known = authorships.filter(pl.col("person").is_in(people["id"].implode())).unique(maintain_order=True)
    rows = known.join(submissions, left_on="paper", right_on="id", maintain_order="left")
    public = rows.filter("accepted")
    papers = public.group_by(pl.col("paper").alias("id"), maintain_order=True).agg(
        pl.col("title", "abstract", "year").first(), authors=pl.col("person").str.join(";")
    )
    topics = public.select("person", entity="keywords").explode("entity")
    topics = topics.with_columns(pl.col("entity").str.strip_chars()).filter(pl.col("entity") != "")
    facts = topics.unique(maintain_order=True).with_columns(relation=pl.lit("topic"), entity_type=pl.lit("topic"))
    tables = {"papers": table("papers", papers), "facts": table("facts", facts)}
    everybody = one_each(people, "id")
    coming = everybody if options.private else everybody.filter(pl.col("id").is_in(public["person"].implode()))
    if not options.private and ((count := int((~submissions["accepted"]).sum())) or coming.height < everybody.height):
        notes.append(
            f"{system}: left out {counted(count, 'submission')} (rejected, withdrawn or undecided) and "
            f"{counted(everybody.height - coming.height, 'person', 'people')} with no accepted one. "
            "The option 'private' reads them too."
        )
    return {"attendees": coming} | {name: rows for name, rows in tables.items() if rows.height}

"""When two spellings are one name, and whom an id, e-mail or name refers to."""

import polars as pl

AMBIGUOUS = -1

_PLAIN_LETTERS = {"ß": "ss", "ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"}


def name_key(name: pl.Expr) -> pl.Expr:
    """The same text for names that differ only in case, accents or punctuation. C, C# and C++ differ."""
    return (
        name.str.normalize("NFKD")
        .str.to_lowercase()
        .str.replace_many(_PLAIN_LETTERS)
        .str.replace_all(r"[\u0300-\u036f.'\u2019]", "")
        .str.replace_all(r"[^\w+#]+", " ")
        .str.strip_chars()
    )


def reference_key(reference: pl.Expr) -> pl.Expr:
    """The same text for spellings of one e-mail or one name."""
    is_email = reference.str.contains("@", literal=True)
    return pl.when(is_email).then(reference.str.to_lowercase()).otherwise(name_key(reference))


def find_people(people: pl.DataFrame, references: pl.Series) -> pl.Series:
    """The row of `people` for each id, else e-mail, else name: null for nobody, AMBIGUOUS for several."""
    numbered = people.select("id", "name", "email", row=pl.int_range(pl.len(), dtype=pl.Int32))
    wanted = references.cast(pl.String).to_frame("id")
    found = wanted.join(numbered.select("id", "row"), on="id", how="left", maintain_order="left")
    if found["row"].null_count() == references.null_count():
        return found["row"]
    # Somebody without a name shows their id in its place, and an id must match exactly.
    has_name = (pl.col("name") != pl.col("id")) | pl.col("name").str.contains(r"[\s@]")
    aliases = (
        pl.concat(
            [
                numbered.select("row", key=pl.col("email").str.to_lowercase()),
                numbered.filter(has_name).select("row", key=reference_key(pl.col("name"))),
            ]
        )
        .filter(pl.col("key") != "")
        .group_by("key")
        .agg(alias=pl.when(pl.col("row").n_unique() == 1).then(pl.col("row").first()).otherwise(AMBIGUOUS))
    )
    keyed = found.with_columns(key=reference_key(pl.when(pl.col("row").is_null()).then("id")))
    joined = keyed.join(aliases, on="key", how="left", maintain_order="left")
    return joined.select(pl.coalesce("row", "alias").cast(pl.Int32)).to_series()

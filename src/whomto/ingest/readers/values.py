"""What the values of a column look like."""

import polars as pl

from whomto.ingest.readers import standing

EMAIL = r"^(?:mailto:)?[^@\s<>]+@[^@\s<>]+$"
_DATE = r"(?i)\d{4}|\d\d?[-/. ](\d\d?|[a-z]{3,9})[-/. ]\d\d"
_NO_DATE = r"(?i)^(-+|#?n/?a|none|null|present|current|ongoing|now)$"
_NUMBER = r"^[-+]?[\d.,\s]+$"
_URL = r"(?i)^(https?://|www\.)|^[\w.-]+\.[a-z]{2,}(/\S*)?$"
_YES_OR_NO = r"(?i)^(yes|no|y|n|true|false|x|checked|unchecked|ja|nein|oui|non)$"
_HONORIFIC = r"(?i)^((mr|mrs|ms|miss|mx|dr|prof|sir|herr|frau|mme|m|sr|sra)\b\.?\s*)+$"
_CLEAR_STATUS = r"(?i)^((in)?active|terminated|employed|cancell?ed|void(ed)?|refunded|confirmed|registered)$"
_DECISION = r"(?i)^(desk\W?)?(accept|reject|declin|withdr[ae]w|under review)"
_NAME = r"^[\p{L}\p{M}.'\u2019-]+(,? [\p{L}\p{M}.'\u2019-]+){1,5}( \(.*\))?$|^[\p{Han}\p{Hangul}]{2,5}$"


def mostly(marks: pl.Series) -> bool:
    """Return whether more than half of the marks that are not null are true."""
    return 2 * marks.sum() > marks.count()


def fit(kind: str, cells: pl.Series) -> bool:
    """Return whether these filled cells speak for a column of that kind."""

    def are(*patterns: str) -> bool:
        return mostly(cells.str.contains("|".join(f"(?:{pattern})" for pattern in patterns)))

    if cells.is_empty():
        return False
    match kind:
        case "ids":
            return not are(r"\s", EMAIL, _YES_OR_NO)
        case "names":
            return are(_NAME) and 2 * cells.n_unique() > cells.len()
        case "labels" | "titles":
            return not are(_YES_OR_NO, _NUMBER, EMAIL, r"^https?:", r"^\d+[-/.]\d+[-/.]\d", r".{100}")
        case "texts":
            return not are(_YES_OR_NO, _NUMBER, EMAIL, r"^https?:\S+$", r"^\d+[-/.]\d+[-/.]\d")
        case "states":
            return mostly(standing.takes_part(cells).is_not_null())
        case "statuses":  # A yes under "Student status" says nothing about taking part.
            return fit("states", cells) and cells.str.contains(_CLEAR_STATUS).any()
        case "decisions":
            return cells.str.contains(_DECISION).any() and not are(r".{40}")
        case "flags or dates":
            return are(_YES_OR_NO, _DATE, "^[01]$", _NO_DATE)
        case "dates":
            return are(_DATE, _NO_DATE) and cells.str.contains(_DATE).any()
    patterns = {
        "emails": EMAIL,
        "urls": _URL,
        "numbers": _NUMBER,
        "directions": "(?i)^((un)?directed|mutual)$",
    }
    return are(patterns.get(kind, ""))


def contradict(kind: str, cells: pl.Series) -> bool:
    """Return whether these filled cells cannot be of that kind, whatever their heading says."""
    if kind == "emails":
        return cells.len() > 0 and not cells.str.contains("@", literal=True).any()
    pattern = {"titles": _HONORIFIC, "references": _YES_OR_NO, "texts": _YES_OR_NO}.get(kind)
    return pattern is not None and mostly(cells.str.contains(pattern))


def reference_text(cells: pl.Series) -> pl.Series:
    """Return the same text for `007`, `7` and `7.0`, and for one address in any case."""
    cells = cells.str.to_lowercase()
    at = (cells.str.starts_with("0") | cells.str.ends_with(".0")).arg_true()  # The pattern is slow.
    return cells.scatter(at, cells.gather(at).str.replace(r"^0*(\d+?)(\.0)?$", "${1}"))


def share_referring(cells: pl.Series, keys: pl.Series) -> float:
    """Return the share of the filled cells that hold the key of another row."""
    cells, keys = reference_text(cells), reference_text(keys)
    found = cells.is_in(keys.implode()) & cells.ne_missing(keys)
    return int(found.sum()) / max(cells.count(), 1)


def form_a_tree(cells: pl.Series, keys: pl.Series) -> bool:
    """Return whether the cells refer to other rows' keys as managers do: few roots, shared parents, no circle."""
    if cells.count() < max(2, 0.7 * cells.len() - 1) or cells.drop_nulls().is_unique().all():
        return False
    if share_referring(cells, keys) < 0.9:
        return False
    above = pl.DataFrame({"key": reference_text(keys), "parent": reference_text(cells)}).drop_nulls("key").unique("key")
    for _ in range(6):  # Each step doubles the distance, and no chart is 64 levels deep.
        above = above.with_columns(pl.col("parent").replace_strict(above["key"], above["parent"], default=None))
    return above["parent"].count() == 0

"""Whether people take part, the facts that they hide or add, and their own words, in SQLite by their keys."""

import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from whomto.engine.graph.overrides import EDITS, STATUSES, Overrides
from whomto.engine.graph.own_facts import ADDED, HIDDEN
from whomto.engine.graph.sensitive import DECISIONS
from whomto.store.database import changing, select, select_frame, verify_tables
from whomto.store.migrations import OWN_FACTS
from whomto.store.settings import read_settings

_TABLES = (
    "CREATE TABLE IF NOT EXISTS statuses (person TEXT PRIMARY KEY, status TEXT NOT NULL, time INTEGER NOT NULL) "
    "WITHOUT ROWID",
    # Those who have paused after they had agreed to take part.
    "CREATE TABLE IF NOT EXISTS agreements (person TEXT PRIMARY KEY, time INTEGER NOT NULL) WITHOUT ROWID",
    """CREATE TABLE IF NOT EXISTS hidden_facts (
        person TEXT, relation TEXT, entity TEXT, shown TEXT NOT NULL DEFAULT '[]',
        PRIMARY KEY (person, relation, entity)
    ) WITHOUT ROWID""",
    *OWN_FACTS,
    """CREATE TABLE IF NOT EXISTS own_words (
        person TEXT, field TEXT, words TEXT, time INTEGER NOT NULL, PRIMARY KEY (person, field)
    ) WITHOUT ROWID""",
)
_CHANGES = (
    "SELECT total FROM checksums WHERE owner = '' AND name IN ('statuses', 'hidden_facts', 'own_facts', "
    "'group_decisions', 'own_words')"
)


class OverrideLog:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._held: tuple[object, Overrides] | None = None
        self._reading = threading.Lock()

    def read(self) -> Overrides:
        """The same object until something changes."""
        if (held := self._held) and held[0] == self._state():
            return held[1]
        with self._reading:  # After a change, every request would otherwise read all the rows again.
            return self._read_again()

    def _read_again(self) -> Overrides:
        state, held = self._state(), self._held
        while held is None or held[0] != state:  # Again, if a change came between the tables.
            verify_tables(self._path)
            frames = (
                self._rows("statuses", STATUSES),
                self._rows("hidden_facts", HIDDEN),
                self._rows("own_facts", ADDED),
                self._rows("group_decisions", DECISIONS),
                self._rows("own_words", EDITS),
            )
            held, state = (state, Overrides(state[1], *frames)), self._state()
        self._held = held
        return held[1]

    def _state(self) -> tuple[object, bool]:
        return select(self._path, "checksums", _CHANGES), read_settings(self._path).opt_in

    def _rows(self, table: str, schema: Mapping[str, Any]) -> pl.DataFrame:
        return select_frame(self._path, table, f"SELECT {', '.join(schema)} FROM {table}", schema).sort(pl.all())

    def set_status(self, person: str, status: str, *, is_needed: bool = True) -> None:
        """Store a pause, an opt-out or an agreement.

        Coming back is no agreement in advance, since a later no in the imported data must still count. So "in" is
        stored only if it `is_needed` now, or if the person had agreed before they paused.
        """
        with changing(self._path, *_TABLES) as database:
            agreed = "SELECT person, time FROM statuses WHERE person = ? AND status = 'in'"
            database.execute(f"INSERT OR IGNORE INTO agreements {agreed}", (person,))
            database.execute("DELETE FROM statuses WHERE person = ?", (person,))
            if status != "paused":
                is_needed |= database.execute("DELETE FROM agreements WHERE person = ?", (person,)).rowcount > 0
            if status != "in" or is_needed:
                database.execute("INSERT INTO statuses VALUES (?, ?, ?)", (person, status, time.time_ns() // 1000))

    def change_facts(
        self,
        person: str,
        *,
        drop: Sequence[tuple[str, str, int | None, int | None]] = (),
        show: Sequence[tuple[str, str]] = (),
        hide: Sequence[tuple[str, str, str]] = (),
        add: Sequence[tuple[str, str, int | None, int | None, str | None]] = (),
    ) -> None:
        """Change a person's added and hidden facts in one step. Each row starts with its relation and entity."""
        statements: dict[str, Sequence[Any]] = {
            "DELETE FROM own_facts WHERE (person, relation, entity, year, end_year) IS (?, ?, ?, ?, ?)": drop,
            "DELETE FROM hidden_facts WHERE (person, relation, entity) = (?, ?, ?)": show,
            "INSERT OR REPLACE INTO hidden_facts VALUES (?, ?, ?, ?)": hide,
            "INSERT OR REPLACE INTO own_facts VALUES (?, ?, ?, ?, ?, ?)": add,
        }
        with changing(self._path, *_TABLES) as database:
            for statement, rows in statements.items():
                database.executemany(statement, [(person, *row) for row in rows])

    def edit_words(self, person: str, edits: Mapping[str, str | None]) -> None:
        """Store the person's text for each field. None takes an edit back, so that the imported text holds."""
        with changing(self._path, *_TABLES) as database:
            for name, words in edits.items():
                database.execute("DELETE FROM own_words WHERE person = ? AND field = ?", (person, name))
                if words is not None:
                    row = person, name, words, time.time_ns() // 1000
                    database.execute("INSERT INTO own_words VALUES (?, ?, ?, ?)", row)

"""The API on a folder that keeps the data, the model and the feedback between runs."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from whomto.engine.candidates.query import Query
from whomto.engine.graph.people import Reference
from whomto.engine.graph.tables import Tables
from whomto.errors import InputError
from whomto.ingest.importer import Imported, Importer
from whomto.ingest.status import WorkspaceStatus
from whomto.lists.building import Built
from whomto.lists.handover import Handover
from whomto.lists.jobs import Runner
from whomto.lists.live import LiveData
from whomto.members.list_pages import ListPage, list_pages
from whomto.members.member import Member
from whomto.privacy.groups import review_groups
from whomto.privacy.restoring import catch_up
from whomto.privacy.totals import Totals, totals
from whomto.progress import Progress, silent
from whomto.store.files import FilePath
from whomto.store.settings import Settings, change_settings
from whomto.store.store import Store
from whomto.workspace.recommender import Recommender

if TYPE_CHECKING:
    from whomto.auth.access import Access
    from whomto.delivery.checklist import Checklist
    from whomto.delivery.mailing import Mail
    from whomto.delivery.scheduler import Scheduler
    from whomto.ingest.slack.state import LastSync
    from whomto.ingest.slack.sync import SlackSync
    from whomto.introductions.matches import Matches
    from whomto.introductions.programmes import Programmes
    from whomto.introductions.rounds import Rounds
    from whomto.privacy.erasure import Forgotten
    from whomto.profiles.profiles import Profiles


class Workspace(Recommender):
    """A folder of data. Each call sees the latest import, build, feedback and opt-out, whichever process made it.

    Args:
        path: The folder. The first import creates it.
        progress: Called during long work with a stage's name, the steps done and the steps in all.
        serving: After an import, go on answering from the last build while another process makes the next.
    """

    _data: LiveData

    def __init__(self, path: FilePath = "whomto-data", *, progress: Progress = silent, serving: bool = False) -> None:
        self.path = Path(path).expanduser().absolute()
        self._store = Store(self.path)
        catch_up(self._store, progress)
        self._importer = Importer(self._store, progress)
        self.builds, self.evaluations = Runner("build", self._store), Runner("evaluation", self._store)
        handover = Handover(self._store, self.builds) if serving else None
        super().__init__(LiveData(self._store, progress, handover), progress)

    def import_(
        self,
        *paths: FilePath,
        source: str | None = None,
        encoding: str | None = None,
        dates: Literal["day-first", "month-first"] | None = None,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        kind: Literal["people", "attendees", "follows", "messages"] | None = None,
        since: str | date | None = None,
        private: bool = False,
        dry_run: bool = False,
        force: bool = False,
        replace: bool = False,
        with_feedback: bool = True,
        **frames: Any,
    ) -> Imported:
        """Import files or frames. After an error, the workspace is as it was.

        A plain table replaces the same table, and an export replaces the same system's earlier export. A chat's
        export replaces only the days that it covers. A source remembers its `columns`.

        Args:
            paths: Files, folders and other systems' exports.
            source: A name for this data. It then replaces all that had that name, and adds to the rest.
            encoding: The encoding of text files, if it is not found correctly.
            dates: How to read a date such as 01/02/2024.
            columns: For each of whomto's columns, the heading that holds it, if it is not recognised. Headings
                under `ignore` are not read.
            kind: What a sheet is, if its columns fit a staff list and an attendee list, or follows and messages.
            since: Leave out chat messages from before this date.
            private: Read a chat's private channels and direct messages too.
            dry_run: Return the summary, and change nothing.
            force: Go ahead even if it takes away over a tenth of the people or of a table's rows, or a column that
                was filled. Otherwise that raises ConfirmationError.
            replace: Keep nothing of the source's earlier import: no day of a chat, and no `columns`.
            with_feedback: False refuses a table of feedback, since it speaks in members' names.
            frames: Polars or pandas frames, each named after its table, in place of `paths`.
        """
        return self._importer.import_(
            paths,
            frames,
            source=source,
            encoding=encoding,
            dates=dates,
            columns=columns,
            kind=kind,
            since=since,
            private=private,
            dry_run=dry_run,
            force=force,
            afresh=replace,
            with_feedback=with_feedback,
        )

    def import_demo(self, kind: Literal["company", "conference"] = "company", people: int | None = None) -> Imported:
        """Make up a `kind` of data with that many `people`. The workspace must be new, or hold only a demo."""
        from whomto import demo

        if kind not in ("company", "conference"):
            raise InputError(f"There is no demo '{kind}'. Choose company or conference.")

        def made_up() -> Tables:
            self._progress(f"Making up a {kind}", 0, 1)
            make = demo.company if kind == "company" else demo.conference
            return make() if people is None else make(people)

        return self._importer.import_made_up(made_up)

    def remove(self, source: str) -> Imported:
        """Take out a `source`, as `status` names it. What people have typed stays, in case they return."""
        return self._importer.remove(source)

    def sync(
        self, system: Literal["slack"], *, since: str | date | None = None, dry_run: bool = False, force: bool = False
    ) -> Imported:
        """Read what is new in a live `system`. Once this has worked, the scheduler repeats it.

        Args:
            system: Only "slack". Its bot token is read from WHOMTO_SLACK_TOKEN.
            since: Where to start in a channel that was not read before. It is remembered.
            dry_run: Return the summary, and change nothing.
            force: Go ahead even if much would be taken away. Otherwise that raises ConfirmationError.
        """
        if system != "slack":
            raise InputError(f"whomto cannot sync with '{system}'. Choose slack, or import an export.")
        return self._slack().run(since=since, dry_run=dry_run, force=force)

    def last_sync(self) -> "LastSync | None":
        """Return when the sync with Slack last worked and why it has failed since, or None if there is none."""
        from whomto.ingest.slack.state import last_sync

        return last_sync(self._store)

    def _slack(self) -> "SlackSync":
        from whomto.ingest.slack.sync import SlackSync

        return SlackSync(self._store, self._importer, self._progress)

    def backup(self, to: FilePath) -> Path:
        """Copy the workspace to the new folder `to`, also while a server runs. The copy is a workspace itself.

        From then on, a journal beside the workspace keeps people's choices, and a copy takes them up when it is opened.
        """
        from whomto.store.backup import back_up

        return back_up(self._store, to, self._progress)

    def status(self) -> WorkspaceStatus:
        """Return the sources, what each signal has to work with, and what would help most."""
        return self._importer.status()

    def duplicates(self, *, decided: bool = False, details: bool = False) -> pl.DataFrame:
        """Return the possible duplicates that wait for review or, with `decided`, those that have had it.

        The columns are kind (person or entity), left, right, left_name, right_name and why. `right` is null for a
        chat account that resembles nobody. `details` adds each side's source, department and title (`left_source` and
        so on), and `sure` for the pairs that `resolve_namesakes` would accept.
        """
        return self._importer.duplicates(decided=decided, details=details)

    def listed(self, text: str) -> pl.DataFrame:
        """Return id, name, email and department of up to ten people on the list whose name or e-mail holds `text`."""
        return self._importer.listed(text)

    def resolve(self, kind: str, left: str, right: str | None, same: bool | None) -> None:
        """Say whether two people, or two entities, are one. The decision holds for later imports.

        Args:
            kind: person or entity.
            left: One of the two, as `duplicates` shows it.
            right: The other. None, with `same=False`, says that a chat account is nobody on the list.
            same: Whether they are one. None takes an earlier decision back.
        """
        self._importer.resolve(kind, left, right, same)

    def resolve_namesakes(self) -> int:
        """Accept each open pair of people with the same name, if neither resembles anybody else. Returns how many."""
        return self._importer.resolve_namesakes()

    def build(
        self, method: str | None = None, *, weights: Mapping[str, float] | None = None, full: bool = False
    ) -> Built:
        """Get ready to answer. The method and its weights are remembered for later builds.

        Args:
            method: The ranking method. Naming one starts it from its default weights.
            weights: Weights for the parts of a method that has them.
            full: Train the model even if the last one is still fresh.
        """
        return self._data.builder.build(method, weights or {}, full)

    def has_data(self) -> bool:
        """Return whether anything has been imported."""
        return bool((manifest := self._store.manifest()) and manifest.tables)

    def is_built(self) -> bool:
        """Return whether the lists are made from the latest data."""
        return self._data.builder.is_built()

    def settings(self, *, url: str | None = None, opt_in: bool | None = None) -> Settings:
        """Change the settings that are given, and return all of them.

        Args:
            url: Where members reach the web app. An empty text unsets it.
            opt_in: Whether people stay out until they agree.
        """
        if (url, opt_in) != (None, None):
            with self._store.writing(self._progress):
                change_settings(self._store.database, url, opt_in)
        return self._store.settings()

    def groups(self, *, sensitive: str | Sequence[str] = (), ordinary: str | Sequence[str] = ()) -> pl.DataFrame:
        """Return all groups, the sensitive ones first, with the columns group, members, sensitive and why.

        A sensitive group counts in no score and no reason. whomto guesses which they are from their names.

        Args:
            sensitive: Groups to leave out from now on.
            ordinary: Groups to use from now on, whatever their names suggest.
        """
        return review_groups(self._store.database, self._data.network, sensitive, ordinary)

    def member(self, person: Reference) -> Member:
        """Return all that `person` may see and do, even if they have paused or opted out."""
        return Member.by_reference(self._data, person)

    def list_pages(self, query: Query, members: Sequence[Member]) -> list[ListPage | InputError]:
        """Answer one `query` for several `members` at once. Each gets their page, or the error that is theirs."""
        return list_pages(self._data, query, [member.key for member in members])

    def read_once(self) -> AbstractContextManager[None]:
        """Return a context that looks for imports and opt-outs only as it starts. Make neither inside it."""
        return self._data.read_once()

    def totals(self) -> Totals:
        """Return how many people take part, and how much feedback they gave."""
        return totals(self._data.members()["status"], self._data.network().people, self._data.feedback.rows())

    def forget(self, person: Reference, *, dry_run: bool = False) -> "Forgotten":
        """Erase `person` from every file, and keep them out of later imports. A `dry_run` only counts the rows."""
        from whomto.privacy.erasure import forget

        return forget(self._store, person, dry_run, self._progress)

    def outcomes(self) -> pl.DataFrame:
        """Return what came of the introductions, for each programme and `month`. The month "all" is its whole time.

        The columns took_part, answered, met, useful and newcomers count people. new_ties counts pairs from two
        departments who met for the first time. A figure that would cover fewer than five people is null.
        """
        from whomto.introductions.outcomes import outcomes

        return outcomes(self._data)

    @property
    def profiles(self) -> "Profiles":
        """From names to facts: find, review, fetch, extract and train."""
        from whomto.profiles.profiles import Profiles

        return Profiles(self._store, self._data.network, self._importer.import_found, self._progress)

    @property
    def access(self) -> "Access":
        """Who may sign in: links, sessions and tokens."""
        from whomto.auth.access import Access

        return Access(self._data, self._progress)

    @property
    def rounds(self) -> "Rounds":
        """Introductions, past and planned."""
        from whomto.introductions.rounds import Rounds

        return Rounds(self._data, self._progress)

    @property
    def mail(self) -> "Mail":
        """Invitations, digests and rounds, by mail."""
        from whomto.delivery.mailing import Mail

        return Mail(self._data, self.access, self.rounds, self._progress)

    @property
    def programmes(self) -> "Programmes":
        """Coffee, mentoring and events: their settings, and who is in them."""
        from whomto.introductions.programmes import Programmes

        return Programmes(self._data)

    @property
    def matches(self) -> "Matches":
        """People who both want to meet, and requests to meet."""
        from whomto.introductions.matches import Matches

        return Matches(self._data)

    @property
    def scheduler(self) -> "Scheduler":
        """Makes and sends what is due."""
        from whomto.delivery.scheduler import Scheduler

        return Scheduler(self._data, self.mail, sources=[self._slack()], progress=self._progress)

    @property
    def checklist(self) -> "Checklist":
        """The first steps of the web app's admin."""
        from whomto.delivery.checklist import Checklist

        return Checklist(self._data, self.mail)

"""Kills, full disks, writers at once and damaged files. WHOMTO_FAULTS=all kills 1,000 times, and tries all damage."""

import multiprocessing
import os
import random
import shutil
import signal
import sqlite3
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from unittest.mock import patch

import polars as pl
import pytest
from networks import table
from slack_server import slack  # noqa: F401
from smtp import inbox, serve  # noqa: F401
from stored import NAMES, filled, staff, state, typed
from test_slack_sync import staff_list

from whomto import WhomtoError, Workspace, WorkspaceError
from whomto.engine.kernels.compiling import kernel
from whomto.profiles.cache import Cache

# ruff: noqa: F811

ALL = os.environ.get("WHOMTO_FAULTS") == "all"
VERDICT = {"person": ["Eve Novak"], "candidate": ["Ada Okoro"], "verdict": ["interested"]}
WRITERS = {
    "import": lambda workspace: workspace.import_(
        follows=pl.DataFrame({"source": ["1"], "target": ["5"]}), feedback=pl.DataFrame(VERDICT)
    ),
    "renumber": lambda workspace: workspace.import_(people=staff("3456127")),
    "build": lambda workspace: workspace.build("cn"),
    "pair": lambda workspace: len(workspace.rounds.all()) == 1 and workspace.rounds.pair(),
    "forget": lambda workspace: workspace.forget("Dev Rao"),
}
OTHER_WRITERS = {
    "remove": lambda workspace: len(workspace.status().sources) == 4 and workspace.remove("follows"),
    "review": lambda workspace: workspace.resolve("person", "Ben Lind", "slack:U2", False),
    "settings": lambda workspace: workspace.settings(url="https://meet.example.org"),
    "groups": lambda workspace: workspace.groups(sensitive=["#hiking"]),
    "opt out": lambda workspace: workspace.member("Eve Novak").set_status("out"),
    "feedback": lambda workspace: workspace.feedback("Eve Novak", "Ben Lind", "interested", comment="Soon"),
    "fact": lambda workspace: workspace.member("Eve Novak").add_fact("topic", "Rowing"),
    "words": lambda workspace: workspace.member("Eve Novak").set_words(about="Pricing", seeks="A mentor"),
    "request": lambda workspace: workspace.matches.request("Ben Lind", "5", "Hi"),
    "programme": lambda workspace: workspace.programmes.all() or workspace.programmes.create("Tea", "coffee"),
    "revoke": lambda workspace: workspace.access.revoke(["Ada Okoro"]),
    "join": lambda workspace: "5" in workspace.people()["id"] and workspace.resolve("person", "2", "5", True),
    "undo": lambda workspace: "5" in workspace.people()["id"] or workspace.resolve("person", "2", "5", None),
    "hide": lambda workspace: workspace.member("Ben Lind").hide_fact("topic", "Sailing"),
    "homepage": lambda workspace: workspace.profiles.review("Ada Okoro", reject="https://example.org/~ada"),
    "publish": lambda workspace: workspace.rounds.get(2).published or workspace.rounds.publish(2),
    "discard": lambda workspace: len(workspace.rounds.all()) == 2 and workspace.rounds.discard(2),
    "latecomers": lambda workspace: workspace.rounds.update(1),
    "met": lambda workspace: workspace.rounds.met("1", workspace.rounds.of("1")[0].companions[0].person.id, 1, True),
    "leave": lambda workspace: workspace.programmes.choose("Eve Novak", "Tea", "out"),
}
"""These make one small change each, so that only kills are tried on them."""
BEFORE = {
    "undo": OTHER_WRITERS["join"],
    "publish": lambda workspace: workspace.rounds.pair(draft=True),
    "discard": lambda workspace: workspace.rounds.pair(draft=True),
    "latecomers": lambda workspace: workspace.member("Finn Berg").set_status("in"),
    "leave": OTHER_WRITERS["programme"],
}
"""What a writer needs to have happened first."""
KILLED = WRITERS | OTHER_WRITERS
FURTHER = {
    "migrate": lambda workspace: workspace.build(),
    "mail": lambda workspace: workspace.mail.round(send=True),
    "sync": lambda workspace: workspace.sync("slack"),
    "schedule": lambda workspace: workspace.scheduler.run(),
    "restore": lambda workspace: None,  # Opening it does the work.
    "invite": lambda workspace: workspace.mail.invitations(send=True),
    "digest": lambda workspace: workspace.mail.digest(send=True),
    "backup": lambda workspace: workspace.backup(workspace.path.with_suffix(".backup")),
    "lists": lambda workspace: workspace.write_lists(workspace.path.with_suffix(".csv")),
}
KILLS = -(-1000 // len(KILLED | FURTHER)) if ALL else 1
READERS = {
    "recommend": lambda workspace: workspace.recommend_all(),
    "status": lambda workspace: workspace.status(),
    "duplicates": lambda workspace: workspace.duplicates(),
    "download": lambda workspace: workspace.member("Ada Okoro").data(),
    "rounds": lambda workspace: [workspace.rounds.rows(each.number) for each in workspace.rounds.all()],
    "totals": lambda workspace: workspace.totals(),
    "invite": lambda workspace: workspace.access.links(),
    "settings": lambda workspace: workspace.settings(),
    "review": lambda workspace: workspace.profiles.review(),
}
posix = pytest.mark.skipif(os.name != "posix", reason="POSIX signals and limits")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    workspace, _ = filled(tmp_path_factory.mktemp("whole"))
    workspace.feedback("Ben Lind", "Eve Novak", "interested")
    workspace.build()
    return workspace.path


@pytest.fixture
def copy(whole, tmp_path):
    numbers = count()
    return lambda start=whole: shutil.copytree(start, tmp_path / str(next(numbers)))


def shown(path):
    return set(Workspace(path).people()["name"])


def with_steps(step, work):
    """Call `step` before each change to the disk."""
    connect = sqlite3.connect

    def traced(*given, **options):
        database = connect(*given, **options)
        database.set_trace_callback(lambda sql: sql.startswith(("BEGIN IMM", "DELETE", "COMMIT", "VACUUM")) and step())
        return database

    with ExitStack() as stack:
        stack.enter_context(patch("sqlite3.connect", traced))
        for name in ("fsync", "replace", "mkdir", "rmdir"):
            real = getattr(os, name)
            stack.enter_context(patch.object(os, name, lambda *a, real=real, **k: (step(), real(*a, **k))[1]))
        work()


def killed(path, writer, at, delay):
    """The delay lets the kill land inside a write or a commit."""
    steps, timer = count(), threading.Timer(delay, os.kill, (os.getpid(), signal.SIGKILL))
    with_steps(lambda: next(steps) == at and timer.start(), lambda: (KILLED | FURTHER)[writer](Workspace(path)))
    if timer.ident is None:  # The number of steps can vary a little from run to run.
        timer.start()
    timer.join()


def with_environment(variables, work, *given):
    os.environ.update(variables)
    work(*given)


def short_of_space(path, writer, size):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    try:
        WRITERS[writer](Workspace(path))
    except WorkspaceError as error:
        sys.exit(3 if "cannot be" in str(error) and "damaged" not in str(error) else 4)


def exit_code(work, *given):
    """In a fork of a process that has only imported, since Polars' threads do not survive one."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "whomto.lists.warming", "whomto.introductions.plan", "filelock"])
    child = context.Process(target=work, args=given)
    child.start()
    child.join()
    return child.exitcode


def killer(writer, path):
    """Run the writer to its end on `path`. Gives a function that kills it at a random step on another workspace."""
    draw, steps = random.Random(writer), count()
    with_steps(lambda: next(steps), lambda: (KILLED | FURTHER)[writer](Workspace(path)))
    last = next(steps)

    def kill(path):
        given = path, writer, draw.randrange(last), draw.uniform(0, 0.002)
        assert exit_code(with_environment, dict(os.environ), killed, *given) == -signal.SIGKILL
        return path

    return kill


@posix
@pytest.mark.parametrize("writer", KILLED)
def test_a_kill_leaves_the_old_workspace_or_the_new(copy, writer):
    start = copy()
    if writer in BEFORE:
        BEFORE[writer](Workspace(start))
    old = state(done := copy(start))
    kill, new = killer(writer, done), state(done)
    assert new != old
    for _ in range(KILLS):
        kill(path := copy(start))
        assert state(path) in (old, new)
        assert shown(path) <= shown(done) | {"Dev Rao", "Eve Novak"}
        KILLED[writer](Workspace(path))
        assert state(path) == new
        assert writer != "forget" or not any(b"Dev Rao" in file.read_bytes() for file in path.rglob("*.*"))


@posix
def test_a_killed_backup_is_whole_or_absent(copy):
    old = state(done := copy())
    kill, whole = killer("backup", done), state(done.with_suffix(".backup"))
    for _ in range(KILLS):
        backup = kill(path := copy()).with_suffix(".backup")
        if not backup.exists():
            FURTHER["backup"](Workspace(path))
        assert (state(path), state(backup)) == (old, whole)
        assert not list(path.parent.glob(".whomto-*")), "A part of a copy would keep people who are erased later."


@posix
def test_a_killed_export_leaves_the_old_file_or_the_new(copy):
    kill = killer("lists", done := copy())
    for _ in range(KILLS):
        (file := (path := copy()).with_suffix(".csv")).write_text("old")
        kill(path)
        assert file.read_text() in ("old", done.with_suffix(".csv").read_text())


@posix
def test_a_killed_migration_loses_nothing(tmp_path):
    def unpacked(name):
        shutil.unpack_archive(Path(__file__).parent / "formats" / "2.zip", tmp_path / name)
        return tmp_path / name / "workspace"

    kill = killer("migrate", done := unpacked("done"))
    for number in range(KILLS):
        kill(path := unpacked(str(number)))
        assert shown(path) == shown(done) and state(path) == state(done)


def all_arrived_and_at_most_one_twice(messages, expected):
    return not Counter(expected) - Counter(messages) and len(messages) <= len(expected) + 1


@posix
@pytest.mark.parametrize("writer", ["mail", "invite", "digest"])
def test_a_killed_mailing_loses_no_mail_and_repeats_only_the_one_in_flight(copy, inbox, writer):
    kill, everybody = killer(writer, copy()), list(inbox.take())
    assert len(everybody) >= 3
    for _ in range(KILLS):
        inbox.raw = []
        FURTHER[writer](Workspace(kill(copy())))
        assert all_arrived_and_at_most_one_twice(inbox.people, everybody)


@pytest.fixture
def on_slack(slack, tmp_path):
    """Gives copies of a workspace that has been synced, and whose Slack has changed since."""
    ids, slack.has_limits = slack.fill(8, messages_each=2), False
    (workspace := Workspace(tmp_path / "synced")).sync("slack")
    workspace.import_(people=staff_list(slack, ("No Account", "none@example.org")))
    workspace.settings(url="https://whomto.example.org")
    workspace.programmes.create("Coffee", starts=datetime.now(UTC).replace(tzinfo=None), timezone="UTC", on=True)
    for pair in (ids[:2], ids[1::-1]):
        workspace.feedback(*(slack.users[one]["profile"]["email"] for one in pair), "interested")
    slack.say("team-0", ids[2], f"<@{ids[5]}>")
    slack.users[ids[7]]["profile"]["title"] = "Chef"
    numbers = count()
    return lambda: shutil.copytree(workspace.path, tmp_path / str(next(numbers)))


@posix
def test_a_killed_sync_leaves_the_old_data_or_the_new(on_slack):
    def held(path):
        tables, _, rows = state(path)
        rows["slack_sync"] = len(rows["slack_sync"])  # It has the time of the sync.
        return {name: Counter(found) for name, found in tables.items()}, rows

    old = held(done := on_slack())
    kill, new = killer("sync", done), held(done)
    assert new != old
    for _ in range(KILLS):
        kill(path := on_slack())
        assert held(path) in (old, new)
        FURTHER["sync"](Workspace(path))
        assert held(path) == new


@posix
def test_a_killed_scheduler_makes_one_round_and_loses_no_message(on_slack, slack, inbox):
    def sent():
        return [*inbox.people, *((*post.to, post.arguments["text"]) for post in slack.posts)]

    kill, expected = killer("schedule", done := on_slack()), sent()
    assert inbox.people == ["NONE"] and {len(post.to) for post in slack.posts} >= {1, 2}
    assert sum("both want to meet" in message[-1] for message in expected) == 2
    for _ in range(KILLS):
        inbox.raw, slack.posts = [], []
        kill(path := on_slack())
        assert not any(task.problem for task in FURTHER["schedule"](Workspace(path)))
        assert typed(path)["seats"] == typed(done)["seats"]
        assert all_arrived_and_at_most_one_twice(sent(), expected)


@posix
def test_kills_while_the_journal_is_written_or_read_undo_no_choice(whole, tmp_path):
    def reset(folder, earlier):
        shutil.rmtree(folder)
        return shutil.copytree(earlier, folder)

    workspace = Workspace(path := shutil.copytree(whole, (home := tmp_path / "home") / "workspace"))
    backup = workspace.backup(tmp_path / "backup")
    workspace.forget("Dev Rao")
    start = shutil.copytree(home, tmp_path / "start")
    kill_opt_out = killer("opt out", path)
    kill_restore = killer("restore", reset(path, backup))
    for _ in range(KILLS):
        reset(home, start)
        before = typed(kill_opt_out(path))["statuses"]
        kill_restore(reset(path, backup))
        assert "Dev Rao" not in shown(path) and typed(path)["statuses"] == before


@posix
@pytest.mark.parametrize("writer", WRITERS if ALL else ["renumber"])
def test_a_write_that_fails_is_a_message_and_changes_nothing(copy, writer):
    for size in (0, 1500, 3000, 8000) if ALL else (8000,):
        old = state(path := copy())
        assert exit_code(short_of_space, path, writer, size) == 3
        assert state(path) == old
        WRITERS[writer](Workspace(path))


def test_what_is_typed_while_two_writers_renumber_stays_with_its_person(copy):
    server = Workspace(path := copy(), serving=True)

    def renumber(orders):
        for ids in orders * (10 if ALL else 1):
            Workspace(path).import_(people=staff(ids))

    with ThreadPoolExecutor() as pool:
        writers, said = [pool.submit(renumber, orders) for orders in (["3456127"], ["6543217"])], None
        while not (said and all(writer.done() for writer in writers)):
            server.feedback("Eve Novak", "Ben Lind", comment=(said := str(random.random())))
    assert [writer.result() for writer in writers] == [None, None]
    assert Workspace(path).feedback("Eve Novak", "Ben Lind").comment == said
    assert len(typed(path)["feedback"]) == 3


def test_facts_follow_their_people_if_ids_change_during_the_extraction(copy, monkeypatch):
    def extract_tables(*_, **__):
        WRITERS["renumber"](Workspace(path))
        return {"facts": table("facts", [("1", "education", "Oslo")]), "papers": table("papers", [])}

    monkeypatch.setattr("whomto.profiles.extract.extract_tables", extract_tables)
    Workspace(path := copy()).profiles.extract()
    assert "Oslo" in {fact.entity for fact in Workspace(path).member("Ada Okoro").facts()}


def test_a_member_and_a_round_keep_to_their_people_while_ids_change(copy):
    path = copy()
    ada = Workspace(path).member("Ada Okoro")

    def renumber(stage, *_):
        if stage == "Finding things to talk about":
            WRITERS["renumber"](Workspace(path))

    paired = Workspace(path, progress=renumber).rounds.pair()
    assert (
        Workspace(path).rounds.rows(2)["group", "name"].sort("name").equals(paired.rows["group", "name"].sort("name"))
    )
    ada.set_status("out")
    assert ada.data()["accounts"][0]["name"] == "Ada Okoro"
    assert shown(path) == {"Ben Lind", "Dev Rao", "Eve Novak"}


def damage(file, how, draw):
    content = bytearray(file.read_bytes())
    file.unlink()
    if how == "flipped":
        content[draw.choice([at for at, byte in enumerate(content) if byte])] ^= 1 << draw.randrange(8)
    if how != "deleted":
        file.write_bytes({"flipped": content, "emptied": b"", "cut": content[: draw.randrange(len(content))]}[how])


def follow(advice, path, whole):
    """Do as a message says, and give the workspace that comes of it."""
    if "build --full" in advice:
        Workspace(path).build(full=True)
    elif "Import the source 'slack' again" in advice:
        Workspace(path).import_(whole.parent / "slack.zip")
    elif "Import the people table again" in advice:
        Workspace(path).import_(people=staff())
    elif "table again" in advice:
        Workspace(path).import_(*whole.glob(f"data/{advice.split()[-3]}-*/*"))
    elif "copy choices.sqlite" in advice:
        (new := path.with_suffix(".new")).mkdir()
        shutil.copy(path / "choices.sqlite", new)
        Workspace(path := new).import_(people=staff())
    else:
        assert "Only it knows who has opted out" in advice
        shutil.copy(whole / "choices.sqlite", path)
    return path


@pytest.mark.parametrize("how", ["deleted", "emptied", "cut", "flipped"])
def test_damage_does_no_harm_or_says_what_to_do(whole, copy, how):
    draw, people = random.Random(how), shown(whole)
    names = sorted(file.relative_to(whole) for file in whole.rglob("*") if file.is_file() and file.stat().st_size)
    for name in names if ALL else [draw.choice(names)]:
        damage((path := copy()) / name, how, draw)
        for verb in [*READERS.values(), WRITERS["import"], WRITERS["build"]] if ALL else READERS.values():
            try:
                verb(Workspace(path))
            except WorkspaceError as error:
                verb(Workspace(path := follow(str(error), path, whole)))
        assert shown(path) == people, name
        assert how == "flipped" or typed(path)["statuses"] == typed(whole)["statuses"]


@pytest.mark.parametrize("how", ["deleted", "emptied", "changed", "a status changed"])
def test_nobody_comes_back_through_lost_choices(copy, how):
    server = Workspace(path := copy())
    server.people()
    if how in ("deleted", "emptied"):
        damage(path / "choices.sqlite", how, random.Random())
    elif how == "changed":
        (path / "choices.sqlite").write_bytes((path / "choices.sqlite").read_bytes().replace(b"3out", b"7out"))
    else:
        with closing(sqlite3.connect(path / "choices.sqlite", isolation_level=None)) as database:
            database.execute("UPDATE statuses SET status = 'in'")
    for verb in (READERS | WRITERS).values():
        with pytest.raises(WorkspaceError, match=r"choices\.sqlite is damaged or missing.*--opt-in"):
            verb(Workspace(path))
    with suppress(WorkspaceError):
        assert "Cho Park" not in server.people()["name"]
    with pytest.raises(WorkspaceError, match="damaged or missing"):
        server.import_(people=staff())


def test_a_backup_from_before_a_renumbering_is_refused_and_works_in_a_new_folder(whole, copy, tmp_path):
    WRITERS["renumber"](Workspace(path := copy()))
    (tmp_path / "new").mkdir()
    for folder in (path, tmp_path / "new"):
        shutil.copy(whole / "choices.sqlite", folder)
    with pytest.raises(WorkspaceError, match="wrong people"):
        shown(path)
    Workspace(tmp_path / "new").import_(people=staff("3456127"))
    assert shown(tmp_path / "new") == set(NAMES) - {"Cho Park", "Finn Berg", "Gus Quillon"}


def test_several_damaged_sources_do_not_each_ask_for_the_other(copy):
    shutil.rmtree((path := copy()) / "data")
    with pytest.raises(WorkspaceError, match=r"slack.*copy choices\.sqlite"):
        Workspace(path).build(full=True)


def test_silent_decay_of_a_build_is_found_within_a_day_and_the_scheduler_mends_it(copy, monkeypatch):
    monkeypatch.setattr("whomto.store.derived._last_change", lambda _: b"Decay changes no time.")
    lists = Workspace(path := copy()).recommend_all()
    (file,) = path.glob("data/build-*/arrays.npy")
    file.write_bytes(file.read_bytes()[:-1] + b"!")
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 86_401)
    with pytest.raises(WorkspaceError, match="build --full"):
        Workspace(path).people()
    Workspace(path).scheduler.run()
    assert not file.exists() and Workspace(path).recommend_all().equals(lists)


def test_a_changed_manifest_is_refused_or_means_the_same(copy):
    file, draw = (path := copy()) / "whomto.json", random.Random(0)
    text, manifest = file.read_bytes(), Workspace(path)._store.manifest()
    for _ in range(5000 if ALL else 100):
        damage(file, draw.choice(["flipped"] * 9 + ["cut"]), draw)
        with suppress(WorkspaceError):
            assert Workspace(path)._store.manifest() == manifest
        file.write_bytes(text)


def test_every_verb_refuses_a_newer_format(copy):
    ((path := copy()) / "whomto.json").write_text('{"format": 4}')
    before = typed(path)
    access = {"revoke": lambda workspace: workspace.access.revoke(admin=True), "round": lambda w: w.rounds.get(1)}
    for verb in (READERS | WRITERS | access).values():
        with pytest.raises(WhomtoError, match="Upgrade"):
            verb(Workspace(path))
    assert typed(path) == before


def test_a_value_of_the_wrong_type_is_damage(copy):
    with closing(sqlite3.connect((path := copy()) / "choices.sqlite", isolation_level=None)) as database:
        for name in ("feedback", "seats"):
            database.execute(f"UPDATE {name} SET person = CAST(person AS BLOB)")  # One bit tells the two apart.
    for verb in (READERS["recommend"], READERS["rounds"]):
        with pytest.raises(WorkspaceError, match="damaged"):
            verb(Workspace(path))


def test_a_changed_cache_entry_counts_as_absent(tmp_path):
    cache = Cache(tmp_path, "1")
    cache.keep_note("found", [{"url": "https://example.org/"}])
    (file,) = tmp_path.glob("*/*")
    file.write_bytes(file.read_bytes().replace(b"url", b"urm"))
    assert cache.note("found") is None


def test_a_kernel_whose_cache_was_cut_is_compiled_again(tmp_path, monkeypatch):
    def twice(number):
        return 2 * number

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    assert kernel(twice)(1) == 2
    damage(next(tmp_path.rglob("*.nbi")), "emptied", random.Random())
    assert [kernel(twice)(2), (cached := kernel(twice))(3), len(cached.stats.cache_hits)] == [4, 6, 1]

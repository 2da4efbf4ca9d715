import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from networks import day, table, tables_of
from polars.testing import assert_frame_equal

import whomto
from whomto import Workspace, WorkspaceError
from whomto.engine.kernels.arrays import Csr
from whomto.store.packing import Packer, map_packed, unpack

PEOPLE = table("people", [{"id": person, "name": f"Name {person}", "department": "Sales"} for person in "abcd"])
FOLLOWS = table("follows", [("a", "b"), ("b", "c")])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("original") / "workspace")
    workspace.import_(people=PEOPLE, follows=FOLLOWS)
    workspace.build()
    return workspace.path


@pytest.fixture
def workspace(original, tmp_path):
    return Workspace(shutil.copytree(original, tmp_path / "workspace"))


def listed(workspace, person="a"):
    return set(workspace.recommend(person)["candidate"])


def folders(workspace):
    return sorted(folder.name.split("-")[0] for folder in (workspace.path / "data").iterdir())


def contents(folder):
    """Locks, and the note of when a build was last checked, hold no data."""
    files = (file for file in folder.rglob("*") if file.suffix != ".lock" and file.name != "checked.txt")
    return {file: file.read_bytes() for file in files if file.is_file()}


@pytest.mark.parametrize("method", ["auto", "sensor", "aa", "rsr", "cn3"])
def test_a_stored_build_answers_as_a_fit_does_and_derives_nothing_more(tmp_path, tables, method):
    Workspace(tmp_path).import_(**tables)
    Workspace(tmp_path).build(method)
    reader, fitted = Workspace(tmp_path), whomto.fit(method=method, **tables)
    for goal in ("connect", "discover"):
        assert_frame_equal(reader.recommend_all(goal=goal), fitted.recommend_all(goal=goal))
    assert reader.why("p010", "p011") == fitted.why("p010", "p011")
    network = reader._data.network()
    assert [name for name in network.views if not any(name in views for views in network.earlier)] == []


def test_a_table_replaces_only_itself(workspace):
    imported = workspace.import_(follows=table("follows", [("a", "c")]))
    assert (imported.replaced, imported.tables) == ({"follows": 2}, {"people": 4, "follows": 1})
    assert listed(workspace) == {"b", "d"}
    assert folders(workspace) == ["build", "follows", "network", "people"]


def test_a_named_source_adds_to_the_others_and_is_replaced_whole(workspace):
    workspace.import_(source="chat", **tables_of(follows=[("a", "c")], memberships=[("a", "Chess")]))
    assert listed(workspace) == {"d"}
    imported = workspace.import_(source="chat", follows=table("follows", [("a", "d")]))
    assert imported.replaced == {"follows": 1, "memberships": 1}
    assert listed(workspace) == {"c"}


def test_tables_that_clash_leave_everything_as_it_was(workspace, tmp_path):
    before, other = contents(workspace.path), [("a", "Somebody Else")]
    with pytest.raises(whomto.InputError, match="different people"):
        workspace.import_(source="hr", **tables_of(people=other, feedback=[("a", "c", "knows")]))
    assert contents(workspace.path) == before
    with pytest.raises(whomto.InputError, match="different people"):
        Workspace(tmp_path / "new").import_(people=PEOPLE, attendees=table("attendees", other))
    assert not (tmp_path / "new").exists()


def test_a_failed_build_changes_nothing(workspace):
    before = contents(workspace.path)
    with pytest.raises(whomto.InputError, match="no data"):
        workspace.build("rsr")
    assert contents(workspace.path) == before


def test_a_full_disk_is_a_message_and_loses_nothing(workspace, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(workspace.path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(WorkspaceError, match="No space left"):
        workspace.import_(follows=table("follows", [("a", "c")]))
    assert contents(workspace.path) == before


@pytest.mark.parametrize(
    "step", ["import_(follows=polars.DataFrame({'source': ['a'], 'target': ['d']}))", "build('cn')"]
)
def test_a_writer_killed_just_before_the_swap_leaves_the_old_workspace(workspace, step):
    code = f"""import os, pathlib, polars, whomto
pathlib.Path.replace = lambda *paths: os._exit(9)
whomto.Workspace({str(workspace.path)!r}).{step}"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    assert len(folders(workspace)) > 4
    assert listed(Workspace(workspace.path)) == {"c", "d"}
    assert workspace.build().method == "auto"
    assert folders(workspace) == ["build", "follows", "network", "people"]


def test_an_open_reader_outlives_its_folders_and_then_sees_the_new_ones(workspace):
    network = workspace._data.network()
    writer = Workspace(workspace.path)
    writer.import_(follows=table("follows", [("a", "c")]))
    writer.build()
    assert network["follows"].height == 2
    assert listed(workspace) == {"b", "d"}
    writer.feedback("a", "b", "knows")
    assert listed(workspace) == {"d"}


def test_readers_always_see_a_whole_import(workspace):
    def write():
        for target in "cbcbcb":
            Workspace(workspace.path).import_(follows=table("follows", [("a", target)]))

    def read():
        return {frozenset(listed(reader)) for _ in range(15) for reader in (workspace, Workspace(workspace.path))}

    with ThreadPoolExecutor(4) as pool:
        writing, *readings = [pool.submit(job) for job in (write, read, read, read)]
    writing.result()
    assert set().union(*(reading.result() for reading in readings)) <= {frozenset("cd"), frozenset("bd")}


def test_the_model_is_kept_while_fresh_even_with_new_people(tmp_path, tables):
    workspace = Workspace(tmp_path)
    workspace.import_(**tables)
    assert [workspace.build().trained, workspace.build().trained] == [True, False]
    workspace.import_(source="hires", people=table("people", [{"id": "zed", "name": "Zed", "manager_id": "p003"}]))
    assert not workspace.build().trained
    assert "zed" in workspace.recommend_all(goal="discover", k=100)["candidate"]
    assert workspace.build(full=True).trained


def test_the_method_and_weights_are_remembered(tmp_path, tables):
    workspace = Workspace(tmp_path)
    workspace.import_(**tables)
    workspace.build("cn3", weights={"academic": 2})
    workspace.import_(**tables)
    again = workspace.build(weights={"social": 3})
    assert (again.method, again.weights) == ("cn3", {"academic": 2, "social": 3})
    assert workspace.build("cn3").weights == {}


def test_feedback_survives_imports_and_the_latest_verdict_wins(workspace):
    rows = [("Name a", "c", "knows", "Old friends", day(1)), ("a", "c", "interested", None, day(0))]
    rows += [("a", "d", "not-interested"), ("a", "later", "knows")]
    assert "'later'" in workspace.import_(feedback=table("feedback", rows)).notes[-1]
    assert listed(workspace) == set()
    workspace.feedback("a", "d", "clear")
    hires = table("people", [{"id": person, "department": "Sales"} for person in ("0", "later")])
    workspace.import_(people=pl.concat([hires, PEOPLE]), feedback=table("feedback", rows))
    assert listed(workspace) == {"0", "d"}
    assert workspace.feedback("a", "c").comment == "Old friends"


def test_what_other_code_derived_is_made_again(workspace):
    workspace._store.commit(replace(workspace._store.manifest(), derived={"engine": "other", "unheard-of": "x"}))
    assert listed(Workspace(workspace.path)) == {"c", "d"}
    assert folders(workspace) == ["build", "follows", "network", "people"]


def test_format_1_opens(tmp_path):
    (tmp_path / "data" / "follows-0123456789abcdef").mkdir(parents=True)
    FOLLOWS.write_parquet(tmp_path / "data" / "follows-0123456789abcdef" / "rows.parquet")
    stored = {"table": "follows", "source": None, "rows": 2, "folder": "follows-0123456789abcdef", "made_up": False}
    manifest = {"format": 1, "tables": [stored], "method": "cn", "weights": {}, "derived": {}}
    (tmp_path / "whomto.json").write_text(json.dumps(manifest))
    assert listed(Workspace(tmp_path)) == {"c"}


def test_a_workspace_that_the_first_release_made_opens_whole(tmp_path):
    archive = ["git", "-C", Path(__file__).parents[1], "archive", "-o", tmp_path / "old.zip", "958c0b8", "src"]
    if not shutil.which("git") or subprocess.run(archive, capture_output=True).returncode:
        pytest.skip("needs the project's history")
    shutil.unpack_archive(tmp_path / "old.zip", tmp_path)
    code = f"""import polars as pl, whomto
workspace = whomto.Workspace({str(tmp_path / "workspace")!r})
workspace.import_(people=pl.DataFrame({{"id": list("abcd"), "name": ["Ada", "Ben", "Cho", "Dev"]}}), source="hr")
workspace.import_(follows=pl.DataFrame({{"source": list("abb"), "target": list("bcd")}}))
workspace.feedback("a", "c", "knows", comment="Oslo")"""
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": str(tmp_path / "src")}, check=True)
    assert json.loads((tmp_path / "workspace" / "whomto.json").read_text())["format"] == 1
    shutil.copytree(tmp_path / "workspace", tmp_path / "copy")
    workspace = Workspace(tmp_path / "workspace")
    assert [source.name for source in workspace.status().sources] == ["follows", "hr"]
    assert listed(workspace) == {"d"}
    copy = Workspace(tmp_path / "copy")
    copy.import_(people=pl.DataFrame({"id": list("cbad"), "name": ["Ada", "Ben", "Cho", "Dev"]}), source="hr")
    assert copy.feedback("Ada", "Cho").comment == "Oslo"


def test_a_newer_format_is_refused(workspace):
    (workspace.path / "whomto.json").write_text('{"format": 4}')
    before = contents(workspace.path)
    for verb in (workspace.build, workspace.people, lambda: workspace.import_(people=PEOPLE)):
        with pytest.raises(WorkspaceError, match="Upgrade"):
            verb()
    assert contents(workspace.path) == before


@pytest.mark.parametrize("name", ["build-*/arrays.npy", "build-*/index.txt", "network-*/people.arrow"])
@pytest.mark.parametrize("damage", ["cut", "removed", "overwritten"])
def test_damaged_derived_files_say_how_to_rebuild(workspace, name, damage):
    (file,) = (workspace.path / "data").glob(name)
    whole = file.read_bytes()
    file.unlink()
    if damage != "removed":
        file.write_bytes(whole[:-9] if damage == "cut" else bytes(len(whole)))
    with pytest.raises(WorkspaceError, match="build --full"):
        Workspace(workspace.path).recommend("a")
    Workspace(workspace.path).build(full=True)
    assert listed(Workspace(workspace.path)) == {"c", "d"}


def test_a_damaged_table_can_be_imported_again(workspace):
    next(workspace.path.glob("data/follows-*/*")).write_text("damaged")
    with pytest.raises(WorkspaceError, match="Import the follows table again"):
        workspace.import_(people=PEOPLE)
    assert workspace.import_(follows=FOLLOWS).people == 4


@pytest.mark.parametrize("name", ["whomto.json", "choices.sqlite"])
def test_damaged_durable_files_are_named(workspace, name):
    (workspace.path / name).write_text("damaged " * 100)
    with pytest.raises(WorkspaceError, match=f"{name} is damaged"):
        workspace.recommend("a")


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(WorkspaceError, match="not a whomto workspace"):
        Workspace(tmp_path).import_(people=PEOPLE)
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]


def test_the_demo_replaces_only_a_demo(workspace, tmp_path):
    with pytest.raises(WorkspaceError, match="imported data"):
        workspace.import_demo()
    demo = Workspace(tmp_path / "demo")
    demo.import_demo("company", 20)
    assert "follows" not in demo.import_demo("conference", 20).tables


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")
def test_only_the_owner_can_read_it(workspace):
    workspace.feedback("a", "c", "knows")
    assert [path for path in (workspace.path, *workspace.path.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_packing_keeps_types_and_layout_and_stores_a_shared_array_once(tmp_path):
    big, columns = np.arange(10_000, dtype=np.int32), np.asfortranarray(np.arange(6.0).reshape(2, 3))
    packer = Packer()
    layout = packer.layout([Csr(big, big[:], columns), big[:6:2], np.zeros((0, 2), bool), np.float32(2), {"at": (1,)}])
    with (tmp_path / "packed.npy").open("wb") as file:
        packer.write(file)
    csr, strided, empty, scalar, plain = unpack(json.loads(json.dumps(layout)), map_packed(tmp_path / "packed.npy"))
    assert (tmp_path / "packed.npy").stat().st_size < 1.1 * big.nbytes
    assert type(csr.indices) is np.ndarray and csr.indices.flags.writeable and np.isfortran(csr.values)
    assert (csr.indices == big).all() and (csr.values == columns).all()
    assert (strided.tolist(), empty.shape, repr(scalar), plain) == ([0, 2, 4], (0, 2), "np.float32(2.0)", {"at": (1,)})


def test_feedback_follows_people_who_get_ids(tmp_path):
    workspace = whomto.Workspace(tmp_path / "new")
    sheet = pl.DataFrame({"name": ["Ada Okoro", "Ben Lind"], "topics": ["graphs"] * 2})
    workspace.import_(attendees=sheet)
    workspace.feedback("Ada Okoro", "Ben Lind", "knows", comment="Oslo")
    workspace.import_(attendees=sheet.with_row_index("id"))
    held = workspace.feedback("0", "1")
    assert (held.verdict, held.comment) == ("knows", "Oslo")


def test_feedback_alone_replaces_nothing_of_its_source(tmp_path):
    workspace = whomto.Workspace(tmp_path / "new")
    workspace.import_(people=pl.DataFrame({"id": ["a", "b"]}), source="hr")
    feedback = pl.DataFrame({"person": ["a"], "candidate": ["b"], "verdict": ["knows"]})
    assert workspace.import_(feedback=feedback, source="hr").tables == {"people": 2}

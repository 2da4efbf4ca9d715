import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from whomto.cli import main
from whomto.cli.commands import app

PEOPLE = """id,name,department
a,Ada Okoro,Sales
b,Ben Ito,Sales
c,[red]Cho[/bold] :smile: \x1b[2J,Sales
d,Dev Rao,Sales
e,Eve Alone,
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Run a command line in this process, in a folder of its own. Gives the exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"COLUMNS": "80"})
    for process_wide in ("gc.freeze", "gc.set_threshold", "signal.signal"):
        monkeypatch.setattr(process_wide, lambda *_: None)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["whomto", *shlex.split(line)])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, *capfd.readouterr()

    return run


@pytest.fixture
def imported(run):
    Path("people.csv").write_text(PEOPLE)
    code, out, _ = run("import people.csv")
    assert code == 0
    return out


def test_every_command_takes_a_workspace_and_threads():
    for name, command in get_command(app).commands.items():
        for leaf in getattr(command, "commands", {name: command}).values():
            assert {"-w", "--threads"} <= {flag for parameter in leaf.params for flag in parameter.opts}, name


def test_help_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "whomto", "--help"], capture_output=True, text=True
    )
    assert "recommend" in done.stdout
    assert not re.search(r"\| +(numpy|polars|numba|rich)$", done.stderr, re.MULTILINE)


def test_version(run):
    assert re.fullmatch(r"whomto \d+\.\d+\.\d+\n", run("--version")[1])


def test_import_says_what_it_read_and_replaced(run, imported):
    assert "people.csv" in imported and "Up to 4 people can get a list" in imported
    assert "1 person gets no list yet ('Eve Alone')" in imported
    assert "Replaced the earlier people (5)" in run("import people.csv")[1]
    assert json.loads(run("import people.csv --source hr --json")[1])["tables"] == {"people": 10}


def test_users_text_is_neither_markup_nor_escapes(run, imported):
    for line in ("recommend a", "why a c", "feedback a c interested", "recommend 'red cho'"):
        printed = "".join(run(line)[1:])
        assert "[red]Cho[/bold] :smile:" in printed and "\x1b" not in printed
    assert max(map(len, run("recommend a")[1].splitlines())) <= 80


def test_json_and_csv(run, imported):
    assert json.loads(run("build --json")[1])["method"] == "auto"
    assert json.loads(run("feedback a b knows --comment Hi --json")[1])["comment"] == "Hi"
    assert {row["candidate"] for row in json.loads(run("recommend 'ada okoro' --json")[1])} == {"c", "d"}
    assert json.loads(run("why a b --json")[1])["status"] == "known"
    assert run("recommend --all")[1].startswith("person,rank,candidate,name,score,reason\na,1,")
    assert {json.loads(line)["person"] for line in run("recommend --all --json")[1].splitlines()} == set("abcd")
    assert "headline" in json.loads(run("evaluate --json")[1])


def test_an_empty_list_comes_with_advice(run, imported):
    code, out, err = run("recommend e --json")
    assert (code, json.loads(out)) == (0, [])
    assert "Nothing in the data joins Eve Alone" in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("import nothing.csv", "does not exist"),
        ("import people.csv -w people.csv", "cannot be opened"),
        ("import people.csv -w .", "not a whomto workspace"),
        ("build -w elsewhere", "Run `whomto import"),
        ("build --method magic", "no method 'magic'"),
        ("build --weight academic", "academic=2"),
        ("recommend", "--all"),
        ("recommend a --all", "--all"),
        ("recommend 'Ada Okora'", "a  Ada Okoro"),
        ("recommend a -k 0", "1 or more"),
        ("recommend a --threads 0", "--threads"),
        ("recommend --all --out lists.xlsx", ".csv or .parquet"),
        ("recommend --all --out missing/lists.csv", "cannot be written"),
        ("feedback a b perhaps", "not a verdict"),
        ("feedback a b --comment \udcff", "not valid text"),
        ("export --graph people.csv", ".graphml"),
        ("evaluate --report people.csv", ".html"),
        ("demo -w whomto-data", "imported data"),
        ("demo --people 0", "cannot have 0"),
    ],
    ids=ascii,
)
def test_bad_input_is_a_message(run, imported, line, message):
    code, out, err = run(line)
    assert code and not out and message in err
    assert sorted(path.name for path in Path().iterdir()) == ["people.csv", "whomto-data"]


@pytest.mark.parametrize("kind", ["company", "conference"])
def test_the_commands_that_the_demo_offers_work(run, kind):
    code, out, _ = run(f"demo {kind} --people 40 -w 'my demo'")
    assert code == 0 and "made up" in out
    offered = re.findall(r"^  whomto (.*)$", out, re.MULTILINE)
    assert [run(line)[0] for line in offered] == [0] * 5


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_closed_pipe_and_a_full_disk_give_no_traceback(tmp_path, imported):
    command = [sys.executable, "-m", "whomto", "recommend", "--all"]
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed, Path("/dev/full").open("wb") as full:
        piped, filled = (
            subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True) for out in (closed, full)
        )
    assert (piped.returncode, piped.stderr) == (1, "")
    assert (filled.returncode, filled.stderr) == (1, "Error: The output cannot be written: No space left on device.\n")

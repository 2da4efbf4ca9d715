"""Exports of registration and submission systems."""

import json

import pytest
import xlsxwriter

from whomto.errors import InputError
from whomto.ingest.readers import Options, read_paths

EVENTBRITE = """\
Order #,Order Date,First Name,Last Name,Email,Ticket Type,Attendee #,Attendee Status,Company size,\
Company / Organization,What are your research interests?,Your website (optional),I consent to matchmaking
1,01/02/2026,Zoë,Müller,zoe@example.org,Main,901,Attending,50,Aalto University,"graphs, maps",https://z.example,Yes
1,01/02/2026,Tom,Weller,zoe@example.org,Main,902,Checked In,,Leiden University,graphs,,Yes
2,03/02/2026,Zoë,Müller,ZOE@example.org,Workshop,1003,Attending,,,,,Yes
3,03/02/2026,Cy,Dunn,cy@example.org,Main,904,Not Attending (Refunded/Canceled),,Tartu,,,Yes
4,04/02/2026,Nora,Quill,nora@example.org,Main,905,Attending,,Bergen,,,No
4,04/02/2026,Info Requested,Info Requested,Info Requested,Main,906,Attending,,,,,
"""
INDICO = """\
ID,Name,Title,Email Address,Affiliation,Affiliation,Topics of interest,Registration date,Registration state,Checked in
1,Zoë Müller,Dr,zoe@example.org,Aalto University,Aalto,graphs; maps,2026-02-01 10:00:00+00:00,Completed,Yes
2,Tom Weller,,tom@example.org,Leiden University,,graphs,2026-02-01 10:00:00+00:00,Awaiting payment,No
3,Cy Dunn,,cy@example.org,Tartu,,,2026-02-01 10:00:00+00:00,Withdrawn,No
4,Pia Ode,,pia@example.org,Ghana,,,2026-02-01 10:00:00+00:00,Rejected,No
"""
CONTRIBUTIONS = """\
Id,Title,Description,Date,Track,Presenters,Presenters (affiliation),Authors,Co-Authors
5,Maps of graphs,We draw.,2026-06-01 09:00:00,Theory,Dr Zoë Müller,"Zoë Müller (Aalto, FI)","Zoë Müller, Al Roy",Bo Li
6,Lunch,,,,,,,
"""
AUTHORS = """\
submission #,first name,last name,email,country,organization,Web page,person #,corresponding?
1,Zoë,Müller,zoe@example.org,Finland,Aalto University,https://z.example,11,yes
1,Tom,Weller,tom@example.org,Netherlands,Leiden University,,12,no
2,Zoë,Müller,zoe@example.org,Finland,Aalto,,11,yes
2,Cy,Dunn,cy@example.org,Estonia,Tartu,,13,no
3,Pia,Ode,pia@example.org,Ghana,Legon,,14,yes
4,Al,Roy,al@example.org,India,IISc,,15,yes
"""
SUBMISSIONS = """\
#,title,authors,submitted,last updated,form fields,keywords,decision,notified,reviews sent,abstract,deleted?
1,Maps of graphs,Zoë Müller and Tom Weller,2024-11-19 12:50,,,"graphs
maps",ACCEPT,yes,yes,We draw.,no
2,Secret plans,Zoë Müller and Cy Dunn,2024-11-19 12:50,,,plots,reject,yes,yes,We plot.,no
3,Undecided,Pia Ode,2024-11-19 12:50,,,doubt,,no,no,We wait.,no
4,Taken back,Al Roy,2024-11-19 12:50,,,regret,accept,no,no,We left.,yes
"""
SPEAKERS = """\
ID,Name,Email,Proposal IDs,Proposal titles,Affiliation
AAA,Zoë Müller,zoe@example.org,"P1
P2","Maps of graphs
Secret plans",Aalto University
CCC,Cy Dunn,cy@example.org,P2,Secret plans,Tartu
"""
SESSIONS = """\
ID,Proposal title,Proposal state,Track,Abstract,Speaker IDs,Speaker names
P1,Maps of graphs,confirmed,Theory,We draw.,"AAA, BBB","Zoë Müller, Tom Weller"
P2,Secret plans,rejected,Plots,We plot.,"AAA, CCC","Zoë Müller, Cy Dunn"
"""


def read(folder, *texts, ending="csv", **options):
    paths = [folder / f"download-{number}.{ending}" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-8-sig")
    (export,) = read_paths(paths, Options(**options)).exports
    return export


def names(export):
    return sorted(export.tables["attendees"]["name"])


def test_eventbrite_gives_a_row_for_each_person_who_comes(tmp_path):
    export = read(tmp_path, EVENTBRITE)
    assert (export.system, export.role) == ("eventbrite", "attendees")
    assert export.tables["attendees"].select(
        "id", "name", "email", "affiliation", "topics", "homepage", "consent"
    ).rows() == [
        ("901", "Zoë Müller", "zoe@example.org", "Aalto University", "graphs;maps", "https://z.example", True),
        ("902", "Tom Weller", "zoe@example.org", "Leiden University", "graphs", None, True),
        ("905", "Nora Quill", "nora@example.org", "Bergen", None, None, False),
    ]
    assert "left out 1 registration" in " ".join(export.notes)
    assert "Cy Dunn" in names(read(tmp_path, EVENTBRITE, private=True))


def test_eventbrite_with_newer_headings_and_no_attendee_number(tmp_path):
    header = "Order ID,Attendee first name,Attendee last name,Attendee email,Buyer first name,Buyer last name\n"
    export = read(tmp_path, header + "1,Al,Roy,al@example.org,Al,Roy\n1,Bo,Li,al@example.org,Al,Roy\n")
    assert names(export) == ["Al Roy", "Bo Li"] and export.tables["attendees"]["id"].n_unique() == 2


def test_a_workbook_reads_as_its_csv(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "report.xlsx", {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(["Registrations", *INDICO.splitlines()]):
            sheet.write_row(number, 0, row.split(","))
    (export,) = read_paths([tmp_path / "report.xlsx"]).exports
    assert export.tables["attendees"].equals(read(tmp_path, INDICO).tables["attendees"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EVENTBRITE.replace("902", "905"), "two people have the attendee number '905'"),
        (EVENTBRITE.replace("I consent to", "Do not include me in"), "a yes seems to mean no"),
        (SUBMISSIONS, "need its author.csv"),
        (AUTHORS.replace(",12,", ",,"), "row 3: person # is empty"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as error:
        read(tmp_path, text)
    assert "download-0.csv" in str(error.value)


def test_map_chooses_among_questions(tmp_path):
    text = EVENTBRITE.replace("Company size", "Photo consent")
    export = read(tmp_path, text, columns={"consent": "I consent to matchmaking", "topics": "Ticket Type"})
    assert export.tables["attendees"].select("consent", "topics").rows()[1:] == [(True, "Main"), (False, "Main")]


def test_indico_leaves_out_the_withdrawn_and_the_rejected(tmp_path):
    assert read(tmp_path, INDICO).tables["attendees"].select("id", "name", "email", "affiliation", "topics").rows() == [
        ("1", "Zoë Müller", "zoe@example.org", "Aalto University", "graphs;maps"),
        ("2", "Tom Weller", "tom@example.org", "Leiden University", "graphs"),
    ]
    assert len(names(read(tmp_path, INDICO, private=True))) == 4


def test_indico_contributions_are_papers(tmp_path):
    papers = read(tmp_path, CONTRIBUTIONS).tables["papers"]
    assert papers.rows() == [(None, "Maps of graphs", "We draw.", None, 2026, "Zoë Müller;Al Roy;Bo Li")]


@pytest.mark.parametrize("texts", [(AUTHORS, SUBMISSIONS), (SPEAKERS, SESSIONS)], ids=["easychair", "pretalx"])
def test_only_accepted_submissions_are_ever_papers(tmp_path, texts):
    export = read(tmp_path, *texts)
    assert names(export) == ["Tom Weller", "Zoë Müller"]
    ids = dict(export.tables["attendees"].select("name", "id").rows())
    assert export.tables["papers"].select("title", "abstract", "authors").rows() == [
        ("Maps of graphs", "We draw.", f"{ids['Zoë Müller']};{ids['Tom Weller']}")
    ]
    assert export.tables["attendees"]["affiliation"][0] == "Aalto University"
    assert set(export.tables["facts"]["entity"]) in ({"graphs", "maps"}, {"Theory"})
    assert not any("Secret" in rows.write_csv() for rows in export.tables.values())

    private = read(tmp_path, *texts, private=True)
    assert "Cy Dunn" in names(private)
    assert private.tables["papers"].equals(export.tables["papers"])
    assert private.tables["facts"].equals(export.tables["facts"])
    assert private.tables.keys() == export.tables.keys()


def test_the_short_list_of_pretalx_has_no_rejected_speakers(tmp_path):
    assert names(read(tmp_path, "name,email,confirmed\nAl Roy,,True\nBo Li,bo@example.org,False\n")) == [
        "Al Roy",
        "Bo Li",
    ]


def test_pretalx_json_as_exported_and_from_the_api(tmp_path):
    session = {"ID": "P1", "Proposal title": "Maps", "Proposal state": "accepted", "Speaker IDs": ["AAA", "BBB"]}
    exported = read(tmp_path, json.dumps([session | {"Speaker names": ["Al Roy, PhD", "Bo Li"]}]), ending="json")
    assert names(exported) == ["Al Roy, PhD", "Bo Li"]

    def speaker(code, name, answer):
        answers = [{"question": {"question": {"de": "Ja?", "en": "Consent to matchmaking"}}, "answer": answer}]
        return {"code": code, "name": name, "biography": None, "submissions": ["P1"], "answers": answers}

    speakers = {"count": 2, "next": None, "results": [speaker("AAA", "Al Roy", "True"), speaker("BBB", "Bo Li", "no")]}
    talk = {"code": "P1", "title": "Maps", "state": "confirmed", "submission_type": 1, "track": 7}
    talks = {"results": [talk | {"speakers": ["AAA", "BBB"]}]}
    export = read(tmp_path, json.dumps(speakers), json.dumps(talks), ending="json")
    assert export.tables["attendees"].select("name", "consent").rows() == [("Al Roy", True), ("Bo Li", False)]
    assert export.tables["papers"]["authors"].to_list() == ["AAA;BBB"] and "facts" not in export.tables


def test_a_plain_sheet_stays_plain(tmp_path):
    (tmp_path / "attendees.csv").write_text("id,name,email address,registration date\n1,Al Roy,al@example.org,\n")
    reading = read_paths([tmp_path / "attendees.csv"])
    assert not reading.exports and reading.tables["attendees"].height == 1


@pytest.mark.parametrize(
    ("header", "comes", "withdrew"),
    [
        ("ID,Name,Registration state", "Abgeschlossen", "Zurückgezogen"),
        ("ID,Name,Anmeldestatus", "Ausstehend", "Abgelehnt"),
        ("ID,Nom,État de l'inscription", "Terminée", "Retirée"),
        ("ID,Nombre,Estado de inscripción", "Completado", "Retirado"),
    ],
)
def test_indico_in_other_languages(tmp_path, header, comes, withdrew):
    assert names(read(tmp_path, f"{header}\n1,Al Roy,{comes}\n2,Cy Dunn,{withdrew}\n")) == ["Al Roy"]


def test_indico_in_an_unknown_language_stops_the_import(tmp_path):
    with pytest.raises(InputError, match=r"row 2: Stav registrace 'Staženo' is neither yes nor no"):
        read(tmp_path, "ID,Name,Stav registrace\n1,Al Roy,Staženo\n")


@pytest.mark.parametrize(
    ("heading", "comes", "withdrew"),
    [("Status", "Retired", "Cancelled"), ("RSVP", "", "No"), ("approval_status", "approved", "declined")],
)
def test_a_plain_sheet_leaves_out_those_who_withdrew(tmp_path, heading, comes, withdrew):
    (path := tmp_path / "guests.csv").write_text(f"Name,Company,{heading}\nAl Roy,A,{comes}\nCy Dunn,A,{withdrew}\n")
    reading = read_paths([path])
    assert names(reading) == ["Al Roy"] and "left out 1 registration" in reading.notes[-1]
    assert names(read_paths([path], Options(private=True))) == ["Al Roy", "Cy Dunn"]


@pytest.mark.parametrize("texts", [(AUTHORS,), (SPEAKERS,), (SPEAKERS, SESSIONS.replace("Proposal state", "Notes"))])
def test_people_who_may_have_been_rejected_attend_only_on_request_and_without_their_submissions(tmp_path, texts):
    with pytest.raises(InputError, match=r"does not say whose submission was accepted.*private=True"):
        read(tmp_path, *texts)
    everybody = read(tmp_path, *texts, private=True)
    assert list(everybody.tables) == ["attendees"] and "Cy Dunn" in names(everybody)


def test_a_list_of_names(tmp_path):
    (path := tmp_path / "names.txt").write_text("Al Roy\nBo Li\n")
    with pytest.raises(InputError, match='put the line "name" above them'):
        read_paths([path])
    path.write_text("name\nAl Roy\nBo Li\n")
    assert names(read_paths([path])) == ["Al Roy", "Bo Li"]
    assert names(read_paths([path.rename(tmp_path / "sheet.csv")])) == ["Al Roy", "Bo Li"]

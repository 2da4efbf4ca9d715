"""Ordinary sheets, as forms, ticket shops, HR systems and graph tools write them."""

from datetime import datetime

import polars as pl
import pytest

from whomto import Workspace
from whomto.errors import InputError
from whomto.ingest.linkage.assemble import assemble
from whomto.ingest.readers import Options, read_paths
from whomto.ingest.readers.headings import guesses


@pytest.fixture
def read(tmp_path):
    def run(text, name="download.csv", **options):
        (path := tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.lstrip().encode())
        return read_paths([path], Options(**options))

    return run


def listed(reading):
    return reading.tables.get("people", reading.tables.get("attendees"))


def taking_part(reading):
    return sorted(assemble(reading.tables)[0].people.filter("eligible")["name"])


def chart(reading):
    people = assemble(reading.tables)[0].people
    return {
        name: boss if boss is None else people["name"][boss]
        for name, boss in people.filter("active")["name", "manager"].rows()
    }


HEADINGS = {
    "name": "Your Name|Ticket Full Name|Nombre completo|Name and surname|Team member|What's your name?|1. Name",
    "email": "Ticket Email|Your work e-mail|Email ID|E-Mail (geschäftlich)|emailAddress|Email (we'll write to you)",
    "title": "Designation|positionName|Position / Role|What is your job title?|What's your role in the company?",
    "department": "Business Unit|Which team are you in?|Which team do you work on?|Home Department|Abteilung|Dept.",
    "affiliation": "Your institution|Ticket Company Name|Where do you work?|Company / University|Business name",
    "topics": "Skills|What are your research interests?|Keywords (comma separated, e.g. diet)|Thèmes de recherche",
    "about": "Short bio|Tell us about yourself|What do you work on / what are you looking for?|TagLine",
    "seeks": "Looking for|Who would you like to meet?|What do you hope to get out of this?|What brings you here?",
    "offers": "What can you offer?|Ask me about|Which topics can you help with?",
    "manager_id": "parentId|ReportsToID|Mgr Emp No",
    "left_at": "End Date|Last working day|Austrittsdatum|Date of leaving",
    "consent": "optIn|Happy to be matched?|Would you like to take part in the coffee roulette?",
    "opt_out": "Opt out|Opt me out of matchmaking",
    None: "Company size|Emergency contact name|Personal email|Political affiliation|Buyer email|Country of birth"
    "|How did you hear about us?|Photo consent|Talk title|Conflict of interest|Vaccination status|Offer amount",
}


@pytest.mark.parametrize(("column", "headings"), HEADINGS.items())
def test_headings_are_known_by_their_words(column, headings):
    found = {heading: [guess.column for guess in guesses(heading, "people")][:1] for heading in headings.split("|")}
    assert found == {heading: [column] if column else [] for heading in found}


@pytest.mark.parametrize("name", ["speakers.csv", "Sheet 1.csv", "people.csv", "attendees.csv", "followers.csv"])
def test_the_files_name_never_decides_whether_it_is_read(read, name):
    rows = listed(read("Name,Job Title,Company,Team\nUna Fell,Pilot,Aero,Ops\nVic Gray,Cook,Deli,Food\n", name))
    assert rows["name", "title", "affiliation", "department"].rows() == [
        ("Una Fell", "Pilot", "Aero", "Ops"),
        ("Vic Gray", "Cook", "Deli", "Food"),
    ]


FORM = """
ID,Start time,Completion time,Email,Name,Your full name,Work address,Which team are you in?,Interests,Skills,\
What are you looking for?,What can you offer?,Any allergies?
1,,3/2/26 9:02:00,anonymous,,Una Fell,una@example.org,Ops,"kites, maps",Rust,A mentor,Sailing,Nuts
2,,3/4/26 9:02:00,anonymous,,Vic Gray,vic@example.org,Food,maps,,,,
3,,3/9/26 9:02:00,anonymous,,Una M. Fell,UNA@example.org,Sales,tides,,,Rowing,
"""


def test_a_form_that_was_sent_twice(read):
    reading = read(FORM)
    assert listed(reading)["id", "name", "email", "department", "topics", "seeks", "offers"].rows() == [
        (None, "Una M. Fell", "UNA@example.org", "Sales", "tides", "A mentor", "Rowing"),
        (None, "Vic Gray", "vic@example.org", "Food", "maps", None, None),
    ]
    assert "1 repeated sign-up" in reading.notes[0]
    shown = {column.heading: (column.column, column.samples) for column in reading.columns}
    assert shown["Skills"] == ("topics", ["Rust"]) and shown["Any allergies?"] == (None, [])


def test_the_time_says_which_answer_is_later(read):
    text = "Timestamp,Name,Email,Will you attend?,Consent\n"
    text += "2026-03-09,Una Fell,u@example.org,No,yes\n2026-03-08,Vic Gray,v@example.org,Yes,yes\n"
    text += "2026-03-02,Una Fell,u@example.org,Yes,yes\n2026-03-01,Vic Gray,v@example.org,Yes,no\n"
    assert listed(read(text))["name", "consent"].rows() == [("Vic Gray", True)]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Company\nUna Fell,Aero\nUna Fell,Aero Ltd\nVic Gray,Deli\n",
        "Name,Email,Company\nUna Fell,u@example.org,A\nUna Fell,,B\nVic Gray,v@example.org,B\n",
        "Name,Email\nUna Fell,u@example.org\nUna Fell,una@home.example\nVic Gray,v@example.org\n",
        "Name,Email\nUna Fell,u@example.org\nUnna Fell,u@example.org\nVic Gray,u@example.org\n",
    ],
)
def test_unclear_repeats_go_to_review(tmp_path, text):
    (path := tmp_path / "list.csv").write_text(text)
    workspace = Workspace(tmp_path / "workspace")
    assert workspace.import_(path).people == 3
    ((kind, left, right, *_),) = workspace.duplicates().filter(kind="person").rows()
    workspace.resolve(kind, left, right, True)
    assert workspace.status().people == 2


@pytest.mark.parametrize(
    ("heading", "stays", "goes"),
    [
        ("approval_status", "approved", "invited"),
        ("approval_status", "approved", "pending_approval"),
        ("RSVP", "Yes", "Waiting List"),
        ("RSVP", "Going", ""),
        ("Void Status", "", "voided"),
        ("Will you attend?", "Yes, see you there", "Sorry, I can't make it"),
        ("Employment Status", "Parental leave", "Voluntarily terminated"),
        ("Status", "Active", "Frobnicated"),
        ("Active?", "Y", "N"),
        ("Archived", "No", "Yes"),
        ("End Date", "", "2022-01-01"),
        ("End Date", "31/12/9999", "44562"),
        ("End Date", "Present", "12/31/2020"),
        ("Status", "Maternity", "Un-confirmed"),
        ("Do you want to join the next round?", "Yes", "No"),
        ("optIn", "Checked", "Unchecked"),
        ("Consent", "I agree to be introduced", "I do not agree"),
        ("Consent", "✓", "Ask me later"),
        ("Opt out", "", "x"),
    ],
)
def test_who_takes_part(read, heading, stays, goes):
    assert taking_part(read(f'Name,Team,{heading}\nUna Fell,A,"{stays}"\nVic Gray,A,"{goes}"\n')) == ["Una Fell"]


@pytest.mark.parametrize("heading", ["Student status", "Photo consent", "Lead Status", "Checked in"])
def test_other_answers_keep_nobody_out(read, heading):
    assert len(taking_part(read(f"Name,Team,{heading}\nUna Fell,A,Yes\nVic Gray,A,No\n"))) == 2


def test_an_unknown_word_is_named(read):
    assert "does not know 'Dormant'" in read("Name,Status\nUna Fell,Active\nVic Gray,Dormant\n").notes[0]
    with pytest.raises(InputError, match="'Gold' is neither yes nor no") as error:
        read(text := "Name,Status\nUna Fell,Gold\n")
    assert (error.value.row, error.value.fix.values) == (2, ("ignore=Status",))
    assert taking_part(read(text, columns={"ignore": "Status"})) == ["Una Fell"]


def test_tickets_are_read_by_their_holders(read):
    text = "Ticket Name\tTicket First Name\tTicket Last Name\tTicket Email\tOrder Name\tOrder Email\n"
    text += "Early Bird\tUna\tFell\tu@example.org\tAl Boss\tal@example.org\n"
    text += "Late Owl\tVic\tGray\tv@example.org\tAl Boss\tal@example.org\n"
    assert listed(read(text, "Night.xls"))["name", "email"].rows() == [
        ("Una Fell", "u@example.org"),
        ("Vic Gray", "v@example.org"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "id,parentId,name\nN-1,,Una Fell\nN-2,N-1,Vic Gray\nN-3,N-1,Wes Hart",
        "Employee ID,Name,Manager ID\n001,Una Fell,\n002,Vic Gray,1\n003,Wes Hart,1.0",
        "Employee ID,Name,Manager ID\n1,Una Fell,\n2,Vic Gray,001\n3,Wes Hart,001",
        "id,name,Capo\n7,Una Fell,\n8,Vic Gray,07\n9,Wes Hart,07",
        "Wer,Post,Chef\nUna Fell,una@example.org,\nVic Gray,vic@example.org,una@example.org\n"
        "Wes Hart,wes@example.org,una@example.org",
        "Name,Manager First Name,Manager Last Name\nUna Fell,,\nVic Gray,Una,Fell\nWes Hart,Una,Fell",
        "Seat,Name,Reports to\nS1,Una Fell,\nS2,Vic Gray,S1\nS3,Wes Hart,S1",
        'Name,Manager\nUna Fell,\nVic Gray,"CN=Una Fell,DC=example"\nWes Hart,"CN=Una Fell,DC=example"',
    ],
)
def test_managers_are_found_by_what_they_refer_to(read, text):
    assert chart(read(text)) == {"Una Fell": None, "Vic Gray": "Una Fell", "Wes Hart": "Una Fell"}


def test_small_numbers_are_no_managers(read):
    assert not listed(read("id,name,Team,Stars\n1,Una Fell,A,2\n2,Vic Gray,A,1\n3,Wes Hart,A,1"))["manager_id"].count()


def test_the_own_manager_is_named(read):
    assert "their own manager ('a')" in " ".join(assemble(read("id,manager\na,a\nb,a\n").tables)[1])


@pytest.mark.parametrize("post", ["Vacant", "TBH", "(Open position)", "To be hired - Q3", ""])
def test_an_open_post_keeps_its_place(read, post):
    reading = read(f"Position ID,Name,Title,Manager\nP1,Una Fell,CEO,\nP2,{post},Lead,P1\nP3,Opal Vance,Clerk,P2\n")
    people = assemble(reading.tables)[0].people
    above = people["manager"][people.filter(name="Opal Vance")["manager"].item()]
    assert taking_part(reading) == ["Opal Vance", "Una Fell"] and people["name"][above] == "Una Fell"
    assert "1 open post" in reading.notes[0]


def test_an_address_is_enough_and_so_is_a_sheet_without_a_header(read):
    assert taking_part(read("Email,Team\nu@example.org,A\nv@example.org,B\n")) == ["u@example.org", "v@example.org"]
    assert taking_part(read("Una Fell;una@example.org\nVic Gray;vic@example.org\n")) == ["Una Fell", "Vic Gray"]


def test_hire_dates_as_day_numbers_and_with_two_digits(read):
    rows = listed(read("id,HIRE_DATE\n1,13-JAN-68\n2,01-DEC-24\n3,43831\n"))
    assert rows["joined_at"].to_list() == [datetime(1968, 1, 13), datetime(2024, 12, 1), datetime(2020, 1, 1)]


def test_a_mapping_is_obeyed_or_refused(read):
    text = "id,manager,Tools,Interests\n1,,Saw,maps\n2,1,Drill,\n"
    assert listed(read(text, columns={"topics": "Tools"}))["topics"].to_list() == ["Saw", "Drill"]
    assert listed(read(text, columns={"topics": ["Tools", "Interests"]}))["topics"][0] == "Saw;maps"
    with pytest.raises(InputError, match="has no use for venue"):
        read(text, columns={"venue": "Tools"})


def test_the_kind_of_list_is_asked_once_and_only_beside_another(tmp_path):
    staff = pl.DataFrame({"Name": [f"Una {c}ell" for c in "BCDFGH"], "Team": "Ops"})
    staff.write_csv(one := tmp_path / "one.csv")
    staff.head(2).write_csv(two := tmp_path / "two.csv")
    workspace = Workspace(tmp_path / "workspace")
    assert [workspace.import_(one).tables for _ in range(2)] == [{"people": 6}] * 2
    with pytest.raises(InputError) as error:
        workspace.import_(two)
    assert (error.value.file, error.value.fix.option) == (str(two), "kind")
    assert workspace.import_(two, kind="attendees", force=True).people == 2
    staff.head(3).write_csv(two)
    assert workspace.import_(two).tables == workspace.import_(one).tables == {"people": 6, "attendees": 3}


@pytest.mark.parametrize("name", ["list.csv", "refs.bib"])
def test_one_stray_byte_garbles_nothing(read, name):
    with pytest.raises(InputError, match="row 3: this line is not utf-8"):
        read("Name\nZoë Müller\n".encode() + "Café\n".encode("latin-1"), name)


GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><key id="k" for="node" attr.name="label"/>
<graph edgedefault="undirected"><node id="1"><data key="k">Una Fell</data></node><node id="2"/><node id="3"/>
<edge source="1" target="2"/><edge source="2" target="3" directed="true"/></graph></graphml>"""


@pytest.mark.parametrize(
    ("name", "text", "links"),
    [
        ("club.csv", "Source,Target,Weight\n1,2,3\n2,3,1\n", "12 23"),
        ("club.csv", "Source,Target,Type,Id,Label\n1,2,Undirected,0,\n2,3,Directed,1,\n", "12 21 23"),
        ("web.txt", "# Directed graph\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n", "12 23"),
        ("web.txt", "# Undirected graph\n1 2\n2 1\n2 3\n", "12 21 23 32"),
        ("club.edgelist", "a b {}\nb c {'weight': 2}\n", "ab bc"),
        ("follows.csv", "a,b\nb,c\n", "ab bc"),
        ("club.graphml", GRAPHML, "12 21 23"),
    ],
)
def test_networks(read, name, text, links):
    assert " ".join(sorted(map("".join, read(text, name).tables["follows"]["source", "target"].rows()))) == links


def test_nodes_have_their_labels(read):
    assert listed(read(GRAPHML, "club.graphml"))["name"].to_list() == ["Una Fell", None, None]
    assert listed(read("Id,Label\n1,Una Fell\n2,Vic Gray\n", "club-nodes.csv"))["name"].to_list() == [
        "Una Fell",
        "Vic Gray",
    ]
    with pytest.raises(InputError, match="DOCTYPE"):
        read('<!DOCTYPE graphml [<!ENTITY a "b">]>' + GRAPHML, "club.graphml")


def test_an_ignored_heading_stays_ignored(tmp_path):
    (path := tmp_path / "people.csv").write_text("id,Team,Bio,Skills\n1,Ops,I sail,Rust\n2,Ops,I row,Go\n")
    workspace = Workspace(tmp_path / "workspace")
    workspace.import_(path, columns={"ignore": "Bio"})
    read = workspace.import_(path, columns={"ignore": "Skills"}).columns
    assert [column.heading for column in read if not column.column] == ["Bio", "Skills"]


def test_a_survey_with_three_header_rows_and_empty_recipients(read):
    text = "RecipientLastName,RecipientFirstName,Q1,Q2,Q3\n"
    text += "Recipient Last Name,Recipient First Name,Full name,Your e-mail,Which team are you in?\n"
    text += ",".join(f'"{{""ImportId"":""{number}""}}"' for number in range(5)) + "\n,,Una Fell,u@example.org,Ops\n"
    assert listed(read(text))["name", "department"].rows() == [("Una Fell", "Ops")]


@pytest.mark.parametrize(
    ("cells", "topics"),
    [
        (["Policy, law and markets;", "Solar;Policy, law and markets;"], ["Policy, law and markets", "Solar"]),
        (["Cloud (AWS, Azure), Solar", "Cloud (AWS, Azure)", ""], ["Cloud (AWS, Azure)", "Solar"]),
        (
            ["Law, tax, and audit", "Solar, Law, tax, and audit", "Law, tax, and audit"],
            ["Law, tax, and audit", "Solar"],
        ),
        (["Law, tax", "Law, tax", "Law, tax", "Law"], ["Law", "tax"]),
        (["law, tax", "law, tax", "law, tax"], ["law", "tax"]),
    ],
)
def test_a_ticked_box_keeps_its_own_commas(read, cells, topics):
    rows = "".join(f'Person {at},"{cell}"\n' for at, cell in enumerate(cells))
    assert sorted(assemble(read("Name,Interests\n" + rows).tables)[0]["entities"]["name"]) == topics


@pytest.mark.parametrize("heading", ["Decision", "Session Status", "Submission status"])
def test_speakers_who_were_not_accepted_are_left_out(read, heading):
    decisions = ["Accepted", "Declined", "Decline Queue", "Nominated", "Accept (poster)", "Accept Queue", ""]
    rows = "".join(f"Speaker {at},Norva,{decision}\n" for at, decision in enumerate(decisions))
    reading = read(f"Name,Company,{heading}\n{rows}Speaker 0,Norva,Rejected\n")
    assert taking_part(reading) == ["Speaker 0", "Speaker 4", "Speaker 6"]


@pytest.mark.parametrize("heading", ["Decision", "Status", "Paper status"])
def test_papers_that_were_not_accepted_are_not_stored(read, heading):
    decisions = ["Accept (Oral)", "Desk Reject", "Withdrawn", "", "Published", "Under review", "accept?"]
    rows = "".join(f"Paper {at},Ann Lind; Bo Roy,{decision}\n" for at, decision in enumerate(decisions))
    assert read(f"Title,Authors,{heading}\n{rows}").tables["papers"]["title"].to_list() == ["Paper 0", "Paper 4"]


def test_a_status_that_is_no_decision_keeps_every_paper(read):
    assert read("Title,Authors,Status\nOne,Ann Lind;,Read\nTwo,Bo Roy;,To read\n").tables["papers"].height == 2


@pytest.mark.parametrize("line", ["-,,-", "--,-----,----------"])
def test_a_line_of_dashes_below_the_header_is_nobody(read, line):
    assert listed(read(f"Id,Name,Department\n{line}\n1,Ann Lind,Sales\n"))["id"].to_list() == ["1"]

import base64
import json
from datetime import datetime

import pytest

from whomto.errors import InputError
from whomto.ingest.readers import Options, read_paths

ENTRA_CSV = """\
userPrincipalName,displayName,surname,mail,givenName,id,userType,jobTitle,department,accountEnabled,state,\
consentProvidedForMinor,Boss
ann@acme.example,"Lee, Ann",Lee,ann.lee@acme.example,Ann,A1,Member,Chef,Kitchen,True,Terminated,,
bob@acme.example,Bob Ray,Ray,,Bob,B2,Member,Cook,Kitchen,True,CA,,ANN@acme.example
cat@acme.example,Cat Müller,Müller,,Cat,C3,Member,Cook,Kitchen,False,,,
eve_x.example#EXT#@acme.example,Eve,,eve@x.example,,E4,Guest,,,True,,,
baker@acme.example,Baker,,baker@acme.example,,R5,Member,,,True,,,
"""
GOOGLE_CSV = """\
First Name [Required],Last Name [Required],Email Address [Required],Password [Required],Status [READ ONLY],\
Recovery Email,Employee Title,Manager Email,Department
Ann,Lee,Ann@acme.example,hunter2,Active,home@x.example,Chef,,Kitchen
Bob,Ray,bob@acme.example,hunter2,Suspended,,Cook,ANN@acme.example,Kitchen
"""
GOOGLE_API = {
    "users": [
        {
            "primaryEmail": "Ann@acme.example",
            "name": {"fullName": "Ann Lee"},
            "organizations": [{"title": "Intern"}, {"title": "Chef", "department": "Kitchen", "primary": True}],
        },
        {
            "primaryEmail": "bob@acme.example",
            "name": {"givenName": "Bob", "familyName": "Ray"},
            "suspended": True,
            "organizations": [{"title": "Cook", "department": "Kitchen"}],
            "relations": [{"type": "manager", "value": "ann@acme.example"}],
        },
    ]
}
GRAPH = {
    "@odata.context": "https://graph.example/v1.0/$metadata#users",
    "value": [
        {
            "id": "b",
            "displayName": "Bob Ray",
            "userPrincipalName": "bob@acme.example",
            "mail": None,
            "accountEnabled": True,
            "employeeHireDate": "2020-01-02T01:00:00+01:00",
            "skills": ["Baking"],
            "manager": {"@odata.type": "#microsoft.graph.user", "id": "a"},
        },
        {"id": "c", "userPrincipalName": "c@acme.example", "userType": "Guest", "hireDate": "0001-01-01T00:00:00Z"},
        {"id": "d", "userPrincipalName": "d@acme.example", "displayName": "Kiosk", "isResourceAccount": True},
    ],
}
SCIM = {
    "schemas": ["urn:ietf:params:scim:api:messages:2.0:ListResponse"],
    "totalResults": 9,
    "Resources": [
        {
            "id": "a",
            "userName": "ann",
            "password": "hunter2",
            "Name": {"GivenName": "Ann", "familyName": "Lee"},
            "emails": [{"value": "home@x.example", "type": "home", "primary": True}, {"value": "ann@acme.example"}],
            "groups": [{"value": "g"}],
        },
        {
            "id": "b",
            "userName": "bob@acme.example",
            "active": "False",
            "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User": {"manager": "a", "department": "Kitchen"},
        },
        {"id": "g", "displayName": "Cooks", "members": [{"value": "b"}, {"value": "h", "type": "Group"}]},
    ],
}
ACTIVE_DIRECTORY = f"""\
# extended LDIF
version: 1

dn: CN=Lee\\, Ann,OU=Staff,DC=acme
changetype: add
objectClass: user
cn: Lee, Ann
givenName: Ann
sn: Lee
sAMAccountName: ALee
mail: ann@acme.exa
 mple
title;lang-de: Chefin
title: Chef
department:: {base64.b64encode("Küche".encode()).decode()}
userAccountControl: 66048
msExchRecipientTypeDetails: -2147483642
objectGUID:: //79/A==
userPassword: hunter2
memberOf: CN=Runners,OU=Groups,DC=acme
memberOf: CN=Domain Admins,CN=Users,DC=acme

dn: CN=Bob Ray,OU=Staff,DC=acme
objectClass: user
cn: Bob Ray
sn: Ray
sAMAccountName: bray
manager: cn=lee\\2C ann, ou=staff, dc=acme
userAccountControl: 514

dn: CN=PC1,DC=acme
objectClass: user
objectClass: computer

dn: CN=Everest,DC=acme
objectClass: user
sn: Everest
msExchRecipientTypeDetails: 16

dn: CN=Cooks,OU=Groups,DC=acme
objectClass: group
member;range=0-1499: CN=Bob Ray, OU=Staff,DC=acme
member;range=0-1499: CN=PC1,DC=acme

dn: CN=Domain Admins,CN=Users,DC=acme
objectClass: group
isCriticalSystemObject: TRUE

search: 2
result: 4 Size limit exceeded
"""


@pytest.fixture
def read(tmp_path):
    def read(files, encoding_saved="utf-8", **options):
        for name, content in files.items():
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding_saved)
        (export,) = read_paths([tmp_path / name for name in files], Options(**options)).exports
        assert export.role == "staff"
        stored = str([rows.rows() for rows in export.tables.values()] + export.notes)
        assert "hunter2" not in stored
        assert "home@" not in stored
        return export

    return read


def people(export, *columns):
    return export.tables["people"].sort("id").select("id", *columns).rows()


def groups(export):
    return export.tables["memberships"].select("person", "group").rows()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_entra_csv(read, encoding):
    export = read({"exportUsers.csv": ENTRA_CSV}, encoding, columns={"manager_id": "Boss"})
    assert people(export, "name", "email", "manager_id", "active") == [
        ("a1", "Ann Lee", "ann.lee@acme.example", None, True),
        ("b2", "Bob Ray", "bob@acme.example", "a1", True),
        ("c3", "Cat Müller", "cat@acme.example", None, False),
        ("e4", "Eve", "eve@x.example", None, False),
    ]
    assert "1 room or service account ('Baker')" in str(export.notes)


def test_staff_without_a_first_name_or_surname_are_no_rooms(read):
    rows = ["Jo Neu,,,,N1,Member,,,True,,,", "Al Sala,,,,N2,Member,Cook,,True,,,ann@acme.example"]
    rows += [f"{name},,,,{name},Member,,,True,,," for name in ("IT Helpdesk", "Floor 2", "Besprechungsraum Isar")]
    rows.append("Conference Room B,Room B,,Conference,R1,Member,,,True,,,")
    named = [f"Kim Park,Park,,Kim,K{at},Member,,,True,,," for at in range(6)]
    lines = "".join(f"u{at}@acme.example,{row}\n" for at, row in enumerate(rows + named))
    export = read({"exportUsers.csv": ENTRA_CSV + lines}, columns={"manager_id": "Boss"})
    assert {"n1", "n2"} <= {*export.tables["people"]["id"]} and "5 room or service accounts" in str(export.notes)


def test_a_directorys_group_is_sensitive_by_its_description(read):
    group = "dn: cn={0},dc=x\ncn: {0}\ndescription: {1}\nmember: uid=a,dc=x\n\n".format
    text = "dn: uid=a,dc=x\nuid: a\nsn: Aho\n\n" + group("Mosaik", "Muslimische Kollegen") + group("VPN", "Remote")
    rows = read({"people.ldif": text}).tables["memberships"]
    assert dict(rows["group", "sensitive"].rows()) == {"Mosaik": True, "VPN": False}


def test_entra_csv_says_which_cell_is_wrong(read):
    with pytest.raises(InputError, match=r"users\.csv, row 4: active 'Maybe'"):
        read({"users.csv": ENTRA_CSV.replace("False", "Maybe")})


def test_graph_pages_make_one_listing(read):
    first = GRAPH | {"@odata.nextLink": "https://graph.example/next"}
    last = GRAPH | {"value": [{"Id": "A", "DisplayName": "Ann Lee", "AccountEnabled": False}]}
    export = read({"1.json": first, "2.json": last, "3.json": first | {"value": []}})
    assert people(export, "name", "manager_id", "joined_at", "active") == [
        ("a", "Ann Lee", None, None, False),
        ("b", "Bob Ray", "a", datetime(2020, 1, 2), True),
        ("c", "c@acme.example", None, None, False),
    ]
    assert export.tables["facts"].select("person", "relation", "entity").rows() == [("b", "skill", "Baking")]
    assert "last page is missing" not in str(export.notes)
    assert "last page is missing" in str(read({"1.json": first}).notes)


def test_google_gives_the_same_people_in_each_form(read):
    header, *rows = (line.split(",") for line in GOOGLE_CSV.splitlines())
    download = {"users": [dict(zip(header, row, strict=True)) for row in rows]}
    for files in ({"users.csv": GOOGLE_CSV}, {"users.json": download}, {"api.json": GOOGLE_API}):
        assert people(read(files), "name", "title", "department", "manager_id", "active") == [
            ("ann@acme.example", "Ann Lee", "Chef", "Kitchen", None, True),
            ("bob@acme.example", "Bob Ray", "Cook", "Kitchen", "ann@acme.example", False),
        ]


def test_scim(read):
    export = read({"users.json": SCIM})
    assert people(export, "name", "email", "department", "manager_id", "active") == [
        ("a", "Ann Lee", "ann@acme.example", None, None, True),
        ("b", "bob@acme.example", "bob@acme.example", "Kitchen", "a", False),
    ]
    assert groups(export) == [("a", "Cooks"), ("b", "Cooks")]
    assert "only 2 of 8 users" in str(export.notes)


@pytest.mark.parametrize(("name", "encoding", "line_end"), [("a.ldif", "utf-8", "\n"), ("a.ldf", "utf-16", "\r\n")])
def test_active_directory(read, name, encoding, line_end):
    export = read({name: ACTIVE_DIRECTORY.replace("\n", line_end)}, encoding)
    assert people(export, "name", "email", "title", "department", "manager_id", "active") == [
        ("alee", "Ann Lee", "ann@acme.example", "Chef", "Küche", None, True),
        ("bray", "Bob Ray", None, None, None, "alee", False),
    ]
    assert groups(export) == [("alee", "Runners"), ("bray", "Cooks")]
    assert "Size limit exceeded" in str(export.notes)


def test_ldif_keeps_namesakes_apart(read):
    entries = [
        f"dn: uid=kim,ou={unit}\nobjectClass: person\nuid: kim\nsn: Kim\nmemberOf: cn=All,ou={unit}\n" for unit in "ab"
    ]
    assert groups(read({"a.ldif": "\n".join(entries)})) == [("uid=kim,ou=a", "All (a)"), ("uid=kim,ou=b", "All (b)")]


def test_ldif_never_opens_a_url(read, tmp_path):
    (tmp_path / "private.txt").write_text("hunter2")
    entry = f"dn: uid=ann\nobjectClass: person\nuid: ann\ntitle:< {(tmp_path / 'private.txt').as_uri()}\n"
    assert people(read({"a.ldif": entry}), "title") == [("ann", None)]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("dn: uid=b\nhunter2", "not 'name: value'"),
        ("dn: uid=b\ncn:: QUJDR", "base64"),
        ("dn: uid=b\ndn: uid=c", "two dn lines"),
        ("cn: Bob", "does not start with"),
        ("dn: uid=b\nchangetype: delete", "a change"),
    ],
)
def test_ldif_says_which_entry_is_wrong(read, second, cause):
    with pytest.raises(InputError, match=rf"a\.ldif, entry 2: .*{cause}") as error:
        read({"a.ldif": f"dn: uid=a\nobjectClass: person\n\n{second}\n"})
    assert "hunter2" not in str(error.value)


def test_a_column_added_for_consent_holds(read):
    def with_column(heading):
        cells = [heading, "yes", ""]
        return {"users.csv": "\n".join(map(",".join, zip(GOOGLE_CSV.splitlines(), cells, strict=True)))}

    assert read(with_column("Consent to matching")).tables["people"]["consent"].to_list() == [True, False]
    with pytest.raises(InputError, match="a yes seems to mean no"):
        read(with_column("Opt out"))


def test_an_unknown_status_is_not_guessed(read):
    with pytest.raises(InputError, match=r"row 2: status 'Attivo' is no known status"):
        read({"users.csv": GOOGLE_CSV.replace("Active", "Attivo")})

"""People and groups of an LDAP directory or Active Directory, from LDIF."""

import re
import time
from collections import Counter
from functools import lru_cache

from whomto.errors import InputError
from whomto.ingest.readers.company.directory import Account, Directory, address
from whomto.ingest.readers.company.ldif_entries import Attributes, read_entries
from whomto.ingest.readers.export import Export, Options
from whomto.ingest.readers.streams import AnyPath

_WANTED = frozenset(
    (
        *("objectclass", "cn", "displayname", "givenname", "sn", "uid", "samaccountname", "userprincipalname", "mail"),
        *("title", "department", "departmentnumber", "ou", "co", "c", "manager", "member", "uniquemember", "memberuid"),
        *("memberof", "useraccountcontrol", "nsaccountlock", "logindisabled", "isdeleted", "pwdaccountlockedtime"),
        *("msexchrecipienttypedetails", "iscriticalsystemobject", "accountexpires", "description"),
    )
)
_PEOPLE = {"person", "organizationalperson", "inetorgperson", "user", "posixaccount"}
_CONTAINERS = {"people", "person", "persons", "users", "accounts"}
_DISABLED = 2
_MACHINE = 2048 | 4096 | 8192  # trusts, workstations and servers
_SHARED_MAILBOX = 4 | 16 | 32 | 2**33 | 2**34 | 2**35  # shared, room and equipment; on the premises, then remote
_LOCKED_FOR_GOOD = "000001010000Z"
_MIRROR = ",cn=compat,"  # FreeIPA copies each user and group there, for old clients.
_SECONDS_BEFORE_1970 = 11_644_473_600  # Active Directory counts tenths of microseconds from 1601.
_ESCAPE = re.compile(r"((?:\\[0-9A-Fa-f]{2})+)|\\(.)")
_START = re.compile(rb"(?:\s*#.*\n(?: .*\n)*+)*+\s*(?:version: *1\s+(?:\s*#.*\n(?: .*\n)*+)*+\s*)?dn::? ?\S", re.I)
_FIRST_NAME = re.compile(r"[^=]*=((?:\\.|[^,\\])*)")


def recognises(path: AnyPath, head: bytes) -> bool:
    return bool(head) and (".ldif" in path.name.lower()[-8:] or _START.match(head) is not None)


def read(paths: list[AnyPath], options: Options) -> Export:
    directory = Directory("ldap")
    groups: dict[str, str] = {}
    members: set[tuple[str, str]] = set()  # a DN or a login, and the DN of its group
    built_in, descriptions = set(), {}
    for path in paths:
        accounts, mirrored = [], []
        for dn, entry in read_entries(path, _WANTED, options.encoding, directory.notes):
            key = _key(dn)
            if _is_person(entry):
                if _MIRROR in key:
                    mirrored.append(_account(path, dn, entry))
                    continue
                accounts.append(_account(path, dn, entry))
                for group in entry.get("memberof", ()):
                    if (group_key := _key(group)) not in groups:
                        groups[group_key] = _label(group)
                    members.add((key, group_key))
            elif _is_set(entry, "iscriticalsystemobject"):
                built_in.add(key)
            elif listed := [*entry.get("member", ()), *entry.get("uniquemember", ()), *entry.get("memberuid", ())]:
                groups[key] = _first(entry, "displayname", "cn") or _label(dn)
                descriptions[key] = _first(entry, "description")
                members.update((_key(member), key) for member in listed)
        logins = {account.login for account in (*accounts, *directory.accounts.values())}
        directory.add(str(path), [*accounts, *(account for account in mirrored if account.login not in logins)])
    ids = _name_by_login(directory)
    for group in [group for group in groups if _MIRROR in group and group.replace(_MIRROR, ",cn=accounts,") in groups]:
        built_in.add(group)
        del groups[group]
    namesakes = Counter(name.casefold() for name in groups.values())
    names = {dn: name if namesakes[name.casefold()] == 1 else _with_unit(name, dn) for dn, name in groups.items()}
    directory.memberships = [(ids[member], names[dn]) for member, dn in members if member in ids and dn not in built_in]
    directory.descriptions = {name: descriptions.get(dn) for dn, name in names.items()}
    return directory.export()


def _name_by_login(directory: Directory) -> dict[str, str]:
    """Make each unique login the id, as a DN changes with every move. Returns the id of each DN and such login."""
    accounts = directory.accounts.values()
    logins = Counter(account.login.casefold() for account in accounts if account.login)
    ids = {}
    for account in accounts:
        login = (account.login or "").casefold()
        ids[account.id] = login if logins[login] == 1 else account.id
    for account in accounts:
        account.id, account.manager_id = ids[account.id], ids.get(account.manager_id or "", account.manager_id)
    directory.accounts = {account.id: account for account in accounts}
    return ids | {key: key for key in directory.accounts}


@lru_cache(maxsize=2**15)
def _key(dn: str) -> str:
    """The same text for every spelling of a DN."""
    dn = _ESCAPE.sub(lambda found: re.sub(r"([,+\\])", r"\\\1", _unescaped(found)), dn.partition("#'")[0]).casefold()
    return ",".join(part.strip() for part in dn.split(",")).replace(" =", "=").replace("= ", "=")


def _label(dn: str) -> str:
    first = _FIRST_NAME.match(dn)
    return _ESCAPE.sub(_unescaped, first[1]) if first else dn


def _unescaped(found: re.Match[str]) -> str:
    """RFC 4514 escapes a character with a backslash before it, or before each of its bytes in hexadecimal."""
    return found[2] or bytes.fromhex(found[1].replace("\\", "")).decode(errors="replace")


def _with_unit(name: str, dn: str) -> str:
    return f"{name} ({_label(_FIRST_NAME.sub('', dn, count=1))})"


def _first(entry: Attributes, *names: str) -> str | None:
    for name in names:
        if values := entry.get(name):
            return values[0]
    return None


def _is_set(entry: Attributes, *names: str) -> bool:
    return any(value.lower() == "true" for name in names for value in entry.get(name, ()))


def _is_person(entry: Attributes) -> bool:
    if classes := {name.lower() for name in entry.get("objectclass", ())}:
        return bool(classes & _PEOPLE) and "computer" not in classes
    return bool(entry.keys() & {"sn", "givenname", "uid", "useraccountcontrol", "userprincipalname"})


def _account(path: AnyPath, dn: str, entry: Attributes) -> Account:
    try:
        control, mailbox, expires = (
            int(_first(entry, name) or 0)
            for name in ("useraccountcontrol", "msexchrecipienttypedetails", "accountexpires")
        )
    except ValueError:
        raise InputError(f"{path}: the account flags of {dn[:80]!r} are not a number. Export it again.") from None
    is_closed = (
        control & _DISABLED
        or 0 < expires < (time.time() + _SECONDS_BEFORE_1970) * 10**7  # 0 means never.
        or _is_set(entry, "nsaccountlock", "logindisabled", "isdeleted")
        or _first(entry, "pwdaccountlockedtime") == _LOCKED_FOR_GOOD
        or "contact" in map(str.lower, entry.get("objectclass", ()))
    )
    names = [*entry.get("displayname", ()), *entry.get("cn", ())]
    units = (unit for unit in entry.get("ou", ()) if unit.lower() not in _CONTAINERS)
    return Account(
        id=_key(dn),
        name=max(names, key=lambda name: " " in name, default=None),
        given_name=_first(entry, "givenname"),
        family_name=_first(entry, "sn"),
        login=_first(entry, "samaccountname", "uid"),
        email=address(*entry.get("mail", ()), _first(entry, "userprincipalname")),
        manager_id=_key(_first(entry, "manager") or ""),
        department=_first(entry, "department") or next(units, None) or _first(entry, "departmentnumber"),
        title=_first(entry, "title"),
        country=_first(entry, "co", "c"),
        active=not is_closed,
        # Exchange writes the flag of a remote user's mailbox, 2**31, as a negative number.
        is_thing=bool(control & _MACHINE or max(mailbox, 0) & _SHARED_MAILBOX)
        or _is_set(entry, "iscriticalsystemobject"),
    )

"""A quarter of three programmes, with hires, leavers, kills and downtime, through SMTP and Chromium.

QUARTER_PEOPLE=1500 runs it at full size. The mails are left in the test's folder, for reading.
"""

import email
import os
import random
import re
import subprocess
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from email.header import decode_header, make_header
from itertools import combinations
from typing import NamedTuple
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from chromium import browser, faults, new_page, sign_in  # noqa: F401
from clock import clock  # noqa: F401
from icalendar import Calendar
from smtp import inbox, serve  # noqa: F401
from web import serving

from whomto import Workspace

# ruff: noqa: F811

SIZE = int(os.environ.get("QUARTER_PEOPLE", "16"))
FIRST, DAYS = date(2031, 2, 3), 91  # Summer time starts on 9 March in New York, and on 30 March in Europe.
DOWN = {FIRST + timedelta(days) for days in range(27, 31)}  # Over the Monday of the second coffee round.
KILLED = {FIRST + timedelta(days) for days in ((56,) if SIZE < 100 else (0, 25, 56))}
HOURS = [("08:50", "09:01"), (), ("09:01",), ("08:50", "11:00"), ("16:00",), (), ()]  # Of the runs, from Monday on.
SLOTS = [f"2031-04-10 {hour}:00" for hour in (10, 11, 14)]
ZONES = ["Europe/Berlin", "Europe/Berlin", "Europe/London", "America/New_York"]
GIVEN_NAMES = ["Ada", "Ben", "Chloé", "Dev", "Eve", "Fay", "Gus", "Hana", "Ivo", "Jun", "Kofi", "Lena"]
FAMILY_NAMES = ["Okoro", "Ito", "Núñez", "Rao", "Sand", "Lund", "Berg", "Moss", "Park", "Weiß", "Adeyemi"]
DEPARTMENTS = ["Sales", "Legal", "Research", "Design", "Finance"]

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH while not requiring TLS")


class Firm:
    def __init__(self, workspace):
        self.workspace, self.random, self.people, self.left = workspace, random.Random(0), {}, {}
        self.hire(SIZE, date(2025, 1, 1))

    def hire(self, count, day):
        for _ in range(count):
            id_, pick = f"p{len(self.people):04}", self.random.choice
            self.people[id_] = {
                "id": id_,
                "name": f"{pick(GIVEN_NAMES)} {pick(FAMILY_NAMES)}",
                "email": f"{id_}@example.org",
            }
            self.people[id_] |= {"department": pick(DEPARTMENTS), "timezone": pick(ZONES), "joined_at": day}
            self.people[id_]["topics"] = ";".join(self.random.sample(["chess", "pricing", "Rust", "hiring", "tax"], 2))

    def turn_over(self, day):
        count = SIZE // 150 + 1
        self.left |= dict.fromkeys(self.random.sample(self.present(), count), day)
        self.hire(count + 1, day)
        self.export()

    def present(self):
        return [person for person in self.people if person not in self.left]

    def export(self):
        self.workspace.import_(people=pl.DataFrame([self.people[person] for person in self.present()]))


class Mail(NamedTuple):
    day: date
    to: str
    subject: str
    text: str
    calendar: bytes | None


def take(inbox, day):
    mails = []
    for to, (_, raw) in zip(inbox.people, inbox.raw, strict=True):
        mail = email.message_from_bytes(raw)
        parts = {part.get_content_type(): part.get_payload(decode=True) for part in mail.walk()}
        subject = str(make_header(decode_header(mail["Subject"])))
        mails.append(Mail(day, to, subject, parts["text/plain"].decode(), parts.get("text/calendar")))
    inbox.raw = []
    return mails


def start_in_the_browser(site, page):
    sign_in(page, site.link())
    page.goto(f"{site.url}/admin/start")
    page.get_by_label("Your e-mail address").fill("admin@example.org")
    page.get_by_role("button", name="Send a test mail").click()
    page.get_by_text("Look in your inbox").first.wait_for()
    page.get_by_role("button", name="Send invitations").click()
    page.get_by_text(f"{SIZE:,} messages were sent").first.wait_for(timeout=30_000 + 200 * SIZE)
    assert faults(page) == []
    page.goto(f"{site.url}/admin/programmes")
    page.get_by_role("link", name="Set up coffee").click()
    page.get_by_label("How often").select_option("Every 4 weeks")
    page.get_by_label("Time zone").fill("Europe/Berlin")
    assert faults(page) == []
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Preview the next round").click(timeout=120_000)
    page.get_by_text("Preview a message").click()
    assert "/link/..." in page.locator("pre").inner_text() and faults(page) == []
    page.goto(f"{site.url}/admin/programmes/1")
    page.get_by_role("button", name="Switch it on").click()
    page.get_by_text("The next round goes out on Monday 2031-02-03 at 09:00 CET").wait_for()


def answer_in_the_browser(page, mail):
    page.goto(re.search(r"\S+answer=useful", mail.text)[0])
    assert faults(page) == []
    page.get_by_role("button", name="Yes, and it was useful").click()
    page.get_by_text("Your answer is saved").wait_for()


def kill_a_run(workspace, inbox, clock):
    """While the killed process is at work, a second one does nothing."""
    inbox.stall_at = len(inbox.raw) + 3
    inbox.stalled.clear()
    inbox.released.clear()
    with subprocess.Popen(clock.command("run", "-w", workspace.path)) as process:
        try:
            assert inbox.stalled.wait(300)
            assert workspace.scheduler.run() == []
        finally:
            process.kill()
    inbox.stall_at = None
    inbox.raw.pop()  # The mail in flight, which the next run sends again.
    inbox.released.set()


def test_a_quarter(tmp_path, clock, inbox, browser):
    firm = Firm(workspace := Workspace(tmp_path / "workspace"))
    firm.people["p0000"]["joined_at"] = date(2031, 1, 20)
    firm.export()
    mails, answered = [], set()
    with serving(workspace.path) as site, new_page(browser) as page:
        start_in_the_browser(site, page)
        programmes, common = workspace.programmes, {"timezone": "Europe/Berlin", "on": True}
        programmes.create("Buddies", "buddies", **common)
        programmes.create(
            "Summit", "event", sign_up=True, slots=SLOTS, starts="2031-04-03 09:00", place="Hall 2", **common
        )
        for person in firm.present()[: max(SIZE // 5, 10)]:
            programmes.choose(person, "Summit", "in")
        programmes.choose("p0001", "Coffee", until=date(2031, 3, 1))
        assert workspace.scheduler.run() == [] and sorted(inbox.people) == ["admin", *firm.present()]
        inbox.raw = []

        for day in (FIRST + timedelta(days) for days in range(DAYS)):
            clock.set(f"{day} 08:45")
            if (day - FIRST).days % (21 if SIZE < 100 else 7) == 2:
                firm.turn_over(day)
            for hour in HOURS[day.weekday()] if day not in DOWN else ():
                clock.set(f"{day} {hour}")
                if day in KILLED and hour == HOURS[day.weekday()][-1]:
                    kill_a_run(workspace, inbox, clock)
                assert [task.problem for task in Workspace(workspace.path).scheduler.run() if task.problem] == []
            mails += (new := take(inbox, day))
            asked = [mail for mail in new if "answer=useful" in mail.text]
            for mail in asked[: max(len(asked) // 20, 4)]:
                link, client = re.search(r"\S+answer=useful", mail.text)[0], site.anonymous()
                if not answered:
                    answer_in_the_browser(page, mail)
                token = re.search(r'name="csrf" value="(\w+)"', client.get(link).text)[1]
                client.post(link, data={"csrf": token, "given": "useful"}).raise_for_status()
                answered.add((mail.subject.partition(":")[0], mail.to))

        sign_in(page, site.link())
        page.goto(f"{site.url}/admin/outcomes")
        assert page.locator("svg rect.useful").count() > 3 and faults(page) == []

    with (tmp_path / "mails.txt").open("w", encoding="utf-8") as file:
        file.writelines(f"=== {day} to {to}: {subject}\n{text}\n" for day, to, subject, text, _ in mails)
    check_rounds(workspace, firm)
    check_mails(firm, mails)
    (coffee,) = workspace.outcomes().filter(programme="Coffee", month="all").to_dicts()
    assert coffee["useful"] == sum(programme == "Coffee" for programme, _ in answered)
    assert coffee["took_part"] >= SIZE


def check_rounds(workspace, firm):
    made = [each.time.astimezone(ZoneInfo("Europe/Berlin")) for each in workspace.rounds.all("Coffee")]
    expected = [f"{FIRST + timedelta(weeks=week)} 09" for week in range(0, 13, 4)]
    expected[1] = "2031-03-06 08"  # As soon as whomto is up again.
    assert [f"{time:%F %H}" for time in made] == expected
    assert [str(each.slot)[:16] for each in workspace.rounds.all("Summit")] == SLOTS
    met, newcomers = Counter(), Counter()
    for each in workspace.rounds.all():
        groups = defaultdict(list)
        for person, introduction in workspace.rounds.introductions(each.number):
            groups[introduction.group].append(person.id)
            newcomers[person.id] += introduction.side == "newcomer" and bool(introduction.companions)
        met.update(pair for group in groups.values() for pair in combinations(sorted(group), 2))
    assert max(met.values()) == 1 or SIZE < 100  # A few people run out of strangers.
    hires = [person for person in firm.present() if firm.people[person]["joined_at"].year == 2031]
    assert {newcomers[person] for person in hires if firm.people[person]["joined_at"] < date(2031, 4, 28)} == {1}
    assert set(+newcomers) <= set(hires)


def check_mails(firm, mails):
    without_keys = Counter((mail.day, mail.to, re.sub(r"/(link|leave)/\w+", "", mail.text)) for mail in mails)
    assert max(without_keys.values()) == 1
    assert not [mail for mail in mails if mail.day >= firm.left.get(mail.to, date.max)]
    assert any("can no longer take part" in mail.text for mail in mails)
    coffee = [mail for mail in mails if "Coffee" in mail.subject]
    assert min(mail.day for mail in coffee if mail.to == "p0001") > date(2031, 3, 1)  # The end of their snooze.
    introduced = Counter(mail.to for mail in coffee if mail.subject.startswith("Coffee: meet"))
    assert {introduced[person] for person in firm.present() if "p0001" != person < f"p{SIZE:04}"} == {4}
    for mail in (mail for mail in mails if mail.calendar):
        zone = ZoneInfo(firm.people[mail.to]["timezone"])
        for event in Calendar.from_ical(mail.calendar).walk("VEVENT"):
            start, end = (event[at].dt.astimezone(zone) for at in ("DTSTART", "DTEND"))
            assert start > datetime.fromisoformat(f"{mail.day} 09:00+01:00")
            assert "Summit" in mail.subject or (
                start.weekday() < 5 and "09:00" <= f"{start:%R}" < f"{end:%R}" <= "17:00"
            )

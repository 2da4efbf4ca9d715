"""What each message says."""

from collections.abc import Sequence

from whomto.delivery.messages import Button, Entry, Message
from whomto.introductions.clock import spelled
from whomto.introductions.matches import Match, MeetingRequest
from whomto.introductions.options import DEFAULT_NAME
from whomto.introductions.reading import Companion, Introduction

_OPEN = Button("Open your introductions", "/introductions")
_CHANGES = {
    "left": "Somebody you were to meet can no longer take part, so your introduction has changed.",
    "joined": "Somebody has joined you, so your introduction has changed.",
}


def invitation(takes_part: bool) -> Message:
    return Message(
        subject="You are invited to find people worth meeting",
        opening="You are invited to whomto. It suggests people whom you may like to meet, and says why: shared "
        "interests, similar work or people in common.",
        closing="Others may see you among their suggestions too. Once signed in, you can see what is known about you, "
        "correct or hide it, pause, or opt out."
        if takes_part
        else "You are not taking part yet. Until you sign in and agree, you are suggested to nobody.",
        buttons=[Button("See whom to meet" if takes_part else "Sign in and decide")],
    )


def new_link(page: str) -> Message:
    return Message(
        subject="Your new link to whomto",
        opening="Here is the new sign-in link that you asked for.",
        closing="If you did not ask for it, you need to do nothing. Only you have received it.",
        buttons=[Button("Sign in", page)],
    )


def digest(entries: Sequence[Entry]) -> Message:
    several = len(entries) > 1
    return Message(
        subject=f"People to meet: {entries[0].name}" + f" and {len(entries) - 1} more" * several,
        opening=f"Here {'are some people' if several else 'is somebody'} whom you may like to meet.",
        entries=entries,
        closing="Say whom you want to meet or know already, and your suggestions get better.",
        buttons=[Button("See your suggestions")],
    )


def test_mail() -> Message:
    return Message(
        subject="whomto can send mail",
        opening="This is the test mail that you asked for. If it is not in your spam folder, mail works.",
        closing="Press the button to check the public address too. It should open whomto.",
        buttons=[Button("Open whomto")],
    )


def introduction(each: Introduction) -> Message:
    if not each.companions:
        return Message(
            subject=f"{each.programme}: your introduction has changed",
            opening="The person you were to meet can no longer take part, and nobody else is free just now. If that "
            "changes, you will get a new introduction.",
            buttons=[_OPEN],
        )
    change, side = _CHANGES.get(each.change or ""), each.companions[0].side
    if each.at_tables:
        title = f"Round {each.round}" if each.programme == DEFAULT_NAME else each.programme
        subject = f"{title}: you are at table {each.group}"
        lead = f"You are {f'the {each.side} ' * bool(each.side)}at {_where(each)}, with:"
    elif side:
        subject, lead = f"{each.programme}: your {side} is {_names(each)}", f"Here is your {side}:"
    else:
        subject = "Your introduction:" if each.programme == DEFAULT_NAME else f"{each.programme}: meet"
        subject, lead = f"{subject} {_names(each)}", "Here is whom to meet:"
    opening = " ".join(filter(None, (change or each.wording, lead)))
    return _meeting("Changed: " * bool(change) + subject, opening, each)


def for_the_group(readers: Sequence[Introduction]) -> Message:
    """Return one message for all of a group, from their introductions as each other may read them."""
    first = readers[0]
    about = {one.person.id: one for each in reversed(readers) for one in each.companions}
    lead = f"You are at {_where(first)}:" if first.at_tables else "Please meet each other:"
    return Message(
        subject=first.programme,
        opening=" ".join(filter(None, (first.wording, lead))),
        entries=[_entry(one) for one in about.values()],
        list_heading="These times are within everybody's working hours:",
        list_items=[] if first.at_tables else first.spelled_times(),
        closing="" if first.at_tables else "Agree on a time here.",
        buttons=[_OPEN],
    )


def agenda(meetings: Sequence[Introduction], *, is_reminder: bool = False) -> Message:
    first, changed = meetings[0], not is_reminder and any(each.change in (*_CHANGES, "alone") for each in meetings)
    seated = [each for each in meetings if each.companions]
    lead = "Your agenda has changed." if changed else "Your meetings are coming up." if is_reminder else first.wording
    return Message(
        subject=f"{'Changed: ' if changed else 'Reminder: ' * is_reminder}{first.programme}: your agenda",
        opening=" ".join(
            filter(
                None,
                (
                    lead,
                    f"The place: {first.place}." * bool(first.place),
                    f"Each meeting takes {first.minutes} minutes.",
                ),
            )
        ),
        entries=[
            _entry(one)._replace(heading=f"{spelled(each.times[0])}, table {each.group}" if at == 0 else "")
            for each in seated
            for at, one in enumerate(each.companions)
        ],
        list_heading="You are free at these times, since the other person can no longer take part:",
        list_items=[spelled(each.times[0]) for each in meetings if not each.companions],
        buttons=[Button("Open your agenda", "/introductions")],
    )


def reminder(each: Introduction) -> Message:
    if each.at_tables:
        subject = f"Reminder: {each.programme}, table {each.group}"
        return _meeting(subject, f"You are at {_where(each)}, with:", each)
    opening = "If you have not agreed on a time yet, there is still time. If you have, enjoy your meeting."
    return _meeting(f"{each.programme}: have you found a time with {_names(each)}?", opening, each)


def follow_up(meetings: Sequence[Introduction]) -> Message:
    first, closing = meetings[0], "Your answer helps whomto to choose better. The organisers see only totals."
    if len(meetings) > 1:
        opening = "Did you meet the people on your agenda? Was it useful?"
        return Message(subject=f"{first.programme}: how did it go?", opening=opening, closing=closing, buttons=[_OPEN])
    who = "the people at your table" if len(first.companions) > 2 else _names(first)
    page = f"/met?round={first.round}&group={first.group}&answer="
    return Message(
        subject=f"{first.programme}: did you meet {who}?",
        opening=f"Did you meet {who}? Was it useful?",
        closing=closing,
        buttons=[Button(label, page + answer, is_answer=True) for answer, label in ANSWERS.items()],
    )


ANSWERS = {"useful": "Yes, and it was useful", "met": "Yes, but not very useful", "no": "No, we did not meet"}


def match(each: Match) -> Message:
    other = each.companion
    return Message(
        subject=f"You and {other.person.name} both want to meet",
        opening="You both said that you want to meet." + f" They wrote: \u201c{each.note}\u201d" * bool(each.note),
        entries=[_entry(other)],
        list_heading="These times are within working hours for both of you:",
        list_items=each.spelled_times(),
        closing=_next_step([other], bool(each.times)),
        buttons=[Button("See your matches", "/matches")],
    )


def request(each: MeetingRequest) -> Message:
    person = each.person
    return Message(
        subject=f"{person.name} would like to meet you",
        opening=f"{person.name} would like to meet you"
        + (f", and writes: \u201c{each.note}\u201d" if each.note else "."),
        entries=[Entry("", person.name, person.role, each.reason)],
        closing="They hear from whomto only if you want to meet too. A no looks the same to them as no answer.",
        buttons=[Button("Answer the request", "/matches")],
    )


def _meeting(subject: str, opening: str, each: Introduction) -> Message:
    agrees, readers = each.is_current and not each.at_tables, "both" if len(each.companions) == 1 else "all"
    closing = _next_step(each.companions, bool(each.times)) + f" The place: {each.place}." * bool(each.place)
    return Message(
        subject=subject,
        opening=opening,
        entries=[_entry(one, with_side=each.at_tables) for one in each.companions],
        list_heading=f"These times are within working hours for {readers} of you:",
        list_items=each.spelled_times() if agrees else [],
        closing=closing if agrees else "",
        buttons=[_OPEN, *[Button("Snooze or leave", "/programmes")] * (agrees and each.programme != DEFAULT_NAME)],
    )


def _next_step(others: Sequence[Companion], has_times: bool) -> str:
    if not any(one.contact for one in others):
        return "They have not shared an address. Share yours in whomto, so that they can write to you."
    if has_times:
        return "Write to them, and agree on one."
    return "Your working hours do not overlap. Write to them, and agree on a time."


def _entry(one: Companion, with_side: bool = True) -> Entry:
    email, chat = (one.contact.email, one.contact.chat) if one.contact else (None, None)
    name = one.person.name + f" ({one.side})" * bool(one.side and with_side)
    return Entry("", name, one.person.role, one.reason, email, chat)


def _names(each: Introduction) -> str:
    *others, last = (one.person.name for one in each.companions)
    return f"{', '.join(others)} and {last}" if others else last


def _where(each: Introduction) -> str:
    return (
        f"table {each.group}"
        + f" ({each.place})" * bool(each.place)
        + "".join(f" on {spelled(at)}" for at in each.times)
    )

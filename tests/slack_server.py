"""A Slack Web API on loopback, written from Slack's reference, with its limits and errors. Import the fixture `slack`.

Its clock moves only when the client waits, so rate limits cost no real time. Slack documents each tier as a least
number of calls a minute, and exactly that many are allowed here.
"""

import base64
import json
import math
import random
import re
import threading
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest

from whomto.ingest.slack import client

TOKEN, TEAM, BOT, DAY = "xoxb-for-tests", "T0OURS", "U0BOT", 86_400
METHODS = {  # The calls a minute, and the scope.
    "auth.test": (100, None),
    "users.list": (20, "users:read"),
    "users.info": (100, "users:read"),
    "conversations.list": (20, "channels:read"),
    "conversations.members": (100, "channels:read"),
    "conversations.history": (50, "channels:history"),
    "conversations.replies": (50, "channels:history"),
    "conversations.open": (50, None),
    "chat.postMessage": (300, "chat:write"),
}
SCOPES = {scope for _, scope in METHODS.values() if scope} | {"users:read.email", "im:write", "mpim:write"}
GIVEN = ["Ada", "Ben", "Chloé", "Dev", "Eve", "Fay", "Gus", "Hana", "Ivo", "Jun", "Kai", "Lena", "Mo", "Nia", "Omar"]
SYLLABLES = ["ka", "lo", "mi", "ren", "sa", "tor", "vi", "ber", "dan", "el", "no"]
ZONES = ["Europe/Berlin", "Europe/London", "America/New_York"]


class Refused(Exception):
    def __init__(self, error, **more):
        self.body = {"ok": False, "error": error, **more}


@dataclass
class Channel:
    id: str
    name: str
    members: list
    is_archived: bool = False
    is_private: bool = False
    purpose: str = ""
    previous_names: list = field(default_factory=list)
    threads: dict = field(default_factory=dict)  # By the first message's ts, all its messages.


@dataclass
class Post:
    to: list
    arguments: dict

    @property
    def blocks(self):
        return json.loads(self.arguments["blocks"])

    @property
    def texts(self):
        found = (each for block in self.blocks for each in (block.get("text"), *block.get("elements", ())) if each)
        return [each["text"] if each["type"] == "button" else each for each in found]

    @property
    def words(self):
        return "\n".join(text["text"] for text in self.texts)

    @property
    def buttons(self):
        rows = (block["elements"] for block in self.blocks if block["type"] == "actions")
        return {button["text"]["text"]: button["url"] for row in rows for button in row}

    @property
    def live(self):
        """What Slack would turn into a mention or a link."""
        texts = [(text["text"], not text.get("verbatim")) for text in self.texts if text["type"] == "mrkdwn"]
        texts.append((self.arguments["text"], self.arguments.get("parse") != "none"))
        bare = r"|@(?:channel|here|everyone)|https?://\S+|www\.\S+"
        return [found for text, parsed in texts for found in re.findall("<[^>]*>" + bare * parsed, text)]


class Slack:
    """`before` is called with each method and its arguments. It may raise Refused, or return an HTTP status.

    `after` is called once a call has had its effect, and may return True to close the connection without an answer.
    """

    def __init__(self):
        self.users, self.channels, self.conversations, self.posts = {}, {}, {}, []
        self.scopes, self.largest_page, self.has_limits, self.has_empty_pages = set(SCOPES), 1_000, True, False
        self.before = self.after = lambda method, arguments: None
        self.requests, self.limited, self.clock, self._calls = Counter(), 0, 0.0, defaultdict(list)
        self._stamps = set()
        self.add_user("USLACKBOT", "Slackbot", None)
        self.add_user(BOT, "whomto", None, is_bot=True)

    def add_user(self, id_, name, email, title="", **more):
        profile = {"real_name": name, "display_name": "", "title": title} | ({"email": email} if email else {})
        user = {"id": id_, "team_id": TEAM, "name": id_.lower(), "deleted": False, "is_bot": False, "profile": profile}
        self.users[id_] = user | more
        return id_

    def add_channel(self, name, members, **more):
        self.channels[name] = Channel(f"C{len(self.channels):06}", name, list(members), **more)

    def say(self, channel, user, text="Hello", days_ago=0.0, thread=None, **more):
        micros = int((time.time() - days_ago * DAY) * 1e6)
        while micros in self._stamps:
            micros += 1
        self._stamps.add(micros)
        message = {"type": "message", "user": user, "text": text, "ts": f"{micros // 10**6}.{micros % 10**6:06}"} | more
        messages = self.channels[channel].threads.setdefault((thread or message)["ts"], [])
        messages.append(message)
        if thread:
            message |= {"thread_ts": thread["ts"], "parent_user_id": thread["user"]}
            latest = max(each["ts"] for each in messages)
            thread |= {"thread_ts": thread["ts"], "reply_count": len(messages) - 1, "latest_reply": latest}
        return message

    def delete(self, channel, message):
        """Delete a reply, or a message without replies."""
        threads = self.channels[channel].threads
        if message["ts"] in threads:
            del threads[message["ts"]]
        else:
            (thread := threads[message["thread_ts"]]).remove(message)
            thread[0] |= {"reply_count": len(thread) - 1, "latest_reply": thread[-1]["ts"] if thread[1:] else 0}

    def fill(self, people, messages_each=10, seed=0):
        """Make up a firm with teams of 15, clubs, #general and #coffee, and 80 days of talk. Returns the accounts."""
        draw, ids = random.Random(seed), [f"U{at:06}" for at in range(people)]
        for at, id_ in enumerate(ids):
            surname = "".join(SYLLABLES[at // 15 // 11**place % 11] for place in range(3)).title()
            title = draw.choice(["Engineer", "Designer", "Account Manager", "Analyst"])
            self.add_user(id_, f"{GIVEN[at % 15]} {surname}", f"p{at}@example.org", title, tz=ZONES[at // 15 % 3])
        self.add_channel("general", ids)
        self.add_channel("coffee", ids[::2])
        rooms = {f"team-{at // 15}": ids[at : at + 15] for at in range(0, people, 15)}
        rooms |= {f"club-{at}": draw.sample(ids, min(40, people // 3)) for at in range(people // 30 + 2)}
        for name, members in rooms.items():
            self.add_channel(name, [*members, BOT])
        for name in draw.choices(list(rooms), k=people * messages_each * 2 // 3):
            (author, named, fan), days = draw.choices(rooms[name], k=3), draw.uniform(2, 80)
            reactions = [{"name": "tada", "users": [fan], "count": 1}] * (draw.random() < 0.3)
            root = self.say(name, author, f"Confidential <@{named}>", days, reactions=reactions)
            for reply in range(2 * (draw.random() < 0.25)):
                self.say(name, draw.choice(rooms[name]), "Confidential", days - 0.1 * (reply + 1), root)
        return ids

    def export(self, folder):
        """Write what an export of the public channels would hold now."""
        public = [each for each in self.channels.values() if not each.is_private]
        files = {
            "users": [*self.users.values()],
            "channels": [self._listed(c) | {"members": c.members} for c in public],
        }
        for channel in public:
            for message in (message for thread in channel.threads.values() for message in thread):
                day = time.strftime("%Y-%m-%d", time.gmtime(float(message["ts"])))
                files.setdefault(f"{channel.name}/{day}", []).append(message)
        for name, records in files.items():
            (path := folder / f"{name}.json").parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(records))
        return folder

    def take_posts(self):
        posts, self.posts = self.posts, []
        return posts

    def wait(self, seconds):
        self.clock += seconds

    def answer(self, method, token, arguments):
        """Return the status, the headers and the body. Errors come under status 200."""
        self.requests[method] += 1
        try:
            if status := self.before(method, arguments):
                return status, {}, "<html>Something went wrong.</html>"
            if method not in METHODS:
                raise Refused("unknown_method")
            if token != TOKEN:
                raise Refused("invalid_auth" if token else "not_authed")
            per_minute, scope = METHODS[method]
            self._need(scope)
            calls = self._calls[method] = [at for at in self._calls[method] if at > self.clock - 60]
            if self.has_limits and len(calls) >= per_minute:
                self.limited += 1
                return 429, {"retry-after": math.ceil(calls[0] + 60 - self.clock)}, Refused("ratelimited").body
            calls.append(self.clock)
            return 200, {}, {"ok": True} | getattr(self, method.replace(".", "_"))(arguments)
        except Refused as refusal:
            return 200, {}, refusal.body

    def auth_test(self, arguments):
        return {"team": "Ours", "team_id": TEAM, "user_id": BOT, "bot_id": "B0BOT"}

    def users_list(self, arguments):
        page = self._page("members", [*self.users.values()], arguments)
        return page | {"members": [*map(self._shown, page["members"])]}

    def users_info(self, arguments):
        return {"user": self._shown(self._user(arguments["user"]))}

    def conversations_list(self, arguments):
        if arguments.get("types", "public_channel") != "public_channel":
            self._need("groups:read")
        return self._page("channels", [self._listed(c) for c in self.channels.values() if not c.is_private], arguments)

    def conversations_members(self, arguments):
        return self._page("members", self._channel(arguments).members, arguments)

    def conversations_history(self, arguments):
        threads = self._channel(arguments, to_read=True).threads.values()
        shown = [m for thread in threads for m in thread if m is thread[0] or m.get("subtype") == "thread_broadcast"]
        return self._messages(sorted(shown, key=lambda message: message["ts"], reverse=True), arguments)

    def conversations_replies(self, arguments):
        if not (thread := self._channel(arguments, to_read=True).threads.get(arguments["ts"])):
            raise Refused("thread_not_found")
        return self._messages(sorted(thread, key=lambda message: message["ts"]), arguments)

    def conversations_open(self, arguments):
        users = arguments["users"].split(",")
        self._need("im:write" if len(users) == 1 else "mpim:write")
        if len(users) > 8:
            raise Refused("too_many_users")
        if any(self._user(user)["deleted"] for user in users):
            raise Refused("user_disabled")
        self.conversations[id_ := "D" + "".join(sorted(users))] = sorted(users)
        return {"channel": {"id": id_}}

    def chat_postMessage(self, arguments):
        if arguments["channel"] not in self.conversations:
            raise Refused("channel_not_found")
        post = Post(self.conversations[arguments["channel"]], arguments)
        is_valid = len(post.blocks) <= 50 and all(1 <= len(text["text"]) <= 3_000 for text in post.texts)
        if not is_valid or any(len(label) > 75 or len(url) > 3_000 for label, url in post.buttons.items()):
            raise Refused("invalid_blocks")
        self.posts.append(post)
        return {"channel": arguments["channel"], "ts": f"{time.time():.6f}"}

    def _need(self, scope):
        if scope and scope not in self.scopes:
            raise Refused("missing_scope", needed=scope, provided=",".join(sorted(self.scopes)))

    def _user(self, id_):
        if id_ not in self.users:
            raise Refused("user_not_found")
        return self.users[id_]

    def _shown(self, user):
        hidden = () if "users:read.email" in self.scopes else ("email",)
        return user | {"profile": {key: value for key, value in user["profile"].items() if key not in hidden}}

    def _channel(self, arguments, to_read=False):
        found = [c for c in self.channels.values() if c.id == arguments["channel"] and not c.is_private]
        if not found:
            raise Refused("channel_not_found")
        if to_read and BOT not in found[0].members:
            raise Refused("not_in_channel")
        return found[0]

    def _listed(self, channel):
        about = {key: getattr(channel, key) for key in ("id", "name", "is_archived", "is_private", "previous_names")}
        about["purpose"] = {"value": channel.purpose}
        return about | {"is_member": BOT in channel.members, "num_members": len(channel.members)}

    def _messages(self, messages, arguments):
        oldest, latest = float(arguments.get("oldest", 0)), float(arguments.get("latest", math.inf))
        page = self._page("messages", [each for each in messages if oldest < float(each["ts"]) < latest], arguments)
        return page | {"has_more": bool(page["response_metadata"]["next_cursor"])}

    def _page(self, name, items, arguments):
        if (limit := int(arguments.get("limit", 100))) > 999:
            raise Refused("invalid_limit")
        try:
            start, number = json.loads(base64.b64decode(arguments["cursor"])) if "cursor" in arguments else (0, 0)
        except ValueError:
            raise Refused("invalid_cursor") from None
        end = start if self.has_empty_pages and number % 2 == 0 else start + min(limit, self.largest_page)
        cursor = base64.b64encode(json.dumps([end, number + 1]).encode()).decode() if end < len(items) else ""
        return {name: items[start:end], "response_metadata": {"next_cursor": cursor}}


@contextmanager
def serving_slack(slack):
    """Yields the base address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            method = self.path.removeprefix("/api/")
            arguments = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
            token = self.headers.get("Authorization", "").removeprefix("Bearer ")
            status, headers, body = slack.answer(method, token, arguments)
            if slack.after(method, arguments):
                return
            encoded = (body if isinstance(body, str) else json.dumps(body)).encode()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(encoded)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(encoded)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/api/"
        finally:
            server.shutdown()


@pytest.fixture
def slack(monkeypatch):
    """An empty Slack, with the environment pointed at it."""
    with serving_slack(slack := Slack()) as url:
        monkeypatch.setenv("WHOMTO_SLACK_URL", url)
        monkeypatch.setenv("WHOMTO_SLACK_TOKEN", TOKEN)
        monkeypatch.setattr(client, "time", SimpleNamespace(sleep=slack.wait))
        yield slack

"""Mail, through an SMTP server. It is spoken to only over TLS with a verified certificate."""

import os
import re
import smtplib
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parseaddr
from typing import Literal

import polars as pl

from whomto.delivery.addresses import mailbox, one_line
from whomto.delivery.channels import UNANSWERED, DeliveryError, Recipient, Refusal
from whomto.delivery.letters import letter
from whomto.delivery.messages import Links, Message
from whomto.errors import InputError

_PASSWORD = "WHOMTO_SMTP_PASSWORD"
_OAUTH = ("TOKEN_URL", "CLIENT_ID", "CLIENT_SECRET")
_MICROSOFT_SCOPE = "https://outlook.office365.com/.default"
_USE_OAUTH = "It takes no passwords. Set WHOMTO_SMTP_TOKEN_URL, WHOMTO_SMTP_CLIENT_ID and WHOMTO_SMTP_CLIENT_SECRET."
_NO_PASSWORDS = re.compile(r"5\.7\.(30|139) .*basic auth", re.IGNORECASE)
# Gmail says 550 5.4.5, and Microsoft 365 says 554 5.2.0. A 554 about one address, text or policy stops nobody else.
_QUOTA_SPENT = re.compile(r"5\d\d 5\.4\.5 |554 (?!5\.[167]\.)|5\d\d .*SubmissionQuotaExceeded")
_ABOUT_ONE_MAILBOX = re.compile(r"4\d\d 4\.[12]\.")
_STARTTLS_PORT, _IMPLICIT_PORT = 587, 465
_SECONDS = 60
_WAITS = (2, 10, 60)  # Seconds before each new try of a deferred mail. Providers count mails by the minute.
_CLOSING, _NEEDS_SIGN_IN = 421, 530


@dataclass(frozen=True, kw_only=True)
class Server:
    """What is not given comes from the environment, as secrets always do."""

    host: str | None = None
    port: int | None = None
    tls: Literal["starttls", "implicit"] | None = None
    """By default implicit on port 465, and STARTTLS on any other."""
    user: str | None = None
    sender: str | None = None
    """An address, perhaps with a name: Coffee club <coffee@example.org>."""
    ca: str | os.PathLike[str] | None = None
    """A PEM file of the authorities to trust, in place of the system's."""


class SmtpChannel:
    has_brief_links = False

    def __init__(self, server: Server) -> None:
        self._server = server
        self._host, self._user = _setting(server.host, "HOST"), _setting(server.user, "USER")
        self._password, self._oauth = os.environ.get(_PASSWORD, ""), [_setting(None, name) for name in _OAUTH]
        self._smtp: smtplib.SMTP | None = None
        self.is_set_up = bool(self._host)

    def addresses(self, people: pl.DataFrame) -> pl.Series:
        return pl.Series(map(mailbox, people["email"]), dtype=pl.String)

    def check(self) -> None:
        """Raise an InputError if the settings are incomplete. It contacts nobody."""
        self._port, self._implicit = _port_and_tls(self._server)
        if not self._host:
            raise InputError("No mail server is set. Set WHOMTO_SMTP_HOST to a name such as smtp.example.org.")
        self._sender = _sender(self._server)
        if any(self._oauth):
            if not (all(self._oauth) and self._oauth[0].startswith("https://")):
                names = ", ".join(f"WHOMTO_SMTP_{name}" for name in _OAUTH)
                raise InputError(f"Signing in by OAuth needs all of {names}. The first starts with https://.")
        elif self._user and not self._password:
            raise InputError(f"The mail user {self._user} needs a password. Put it in {_PASSWORD}.")
        elif self._password and not self._user:
            raise InputError(f"{_PASSWORD} is set, but not whose it is. Set WHOMTO_SMTP_USER.")
        if not (self._user + self._password).isascii():
            raise InputError("The mail user and password must be ASCII. Use an app password.")
        ca = _setting(self._server.ca, "CA")
        try:
            self._context = ssl.create_default_context(cafile=ca or None)
        except OSError:
            raise InputError(f"{ca} cannot be read as certificates. Name a PEM file in WHOMTO_SMTP_CA.") from None

    def open(self) -> None:
        if self._smtp is None:
            self.check()
            try:
                self._connect()
            except (OSError, UnicodeError, DeliveryError) as error:  # smtplib's and ssl's errors are OSErrors too.
                self.close(politely=False)
                raise DeliveryError(self._explained(error)) from None

    def send(self, to: Recipient, message: Message, links: Links) -> Refusal | None:
        self.open()
        mail, waits, reconnected = letter(message, to.name, to.address, links, self._sender), list(_WAITS), False
        while answer := self._try(to.address, mail):
            if answer == UNANSWERED.answer:
                return UNANSWERED
            if not answer.startswith("4"):
                return Refusal(answer)
            if self._smtp is None and not reconnected:  # Many servers take only so many mails on one connection.
                reconnected = True
            elif waits:
                time.sleep(waits.pop(0))
                waits = [] if _ABOUT_ONE_MAILBOX.match(answer) else waits
            elif self._smtp is None:
                raise DeliveryError(f"The mail server keeps closing the connection: {answer}. Try again later.")
            else:
                return Refusal(answer, temporary=True)
        return None

    def close(self, *, politely: bool = True) -> None:
        smtp, self._smtp = self._smtp, None
        if smtp:
            with suppress(OSError):
                if politely:
                    smtp.quit()
            smtp.close()

    def _connect(self) -> None:
        greeting = self._sender[1].partition("@")[2]
        if self._implicit:
            self._smtp = smtplib.SMTP_SSL(self._host, self._port, greeting, timeout=_SECONDS, context=self._context)
        else:
            self._smtp = smtplib.SMTP(self._host, self._port, greeting, timeout=_SECONDS)
            self._smtp.ehlo()
            if not self._smtp.has_extn("starttls"):
                raise smtplib.SMTPNotSupportedError("STARTTLS")
            self._smtp.starttls(context=self._context)
        self._smtp.ehlo()
        if all(self._oauth):
            proof = f"user={self._user or self._sender[1]}\x01auth=Bearer {self._token()}\x01\x01"
            # A server that refuses the token sends a challenge, and gives its error after an empty answer.
            self._smtp.auth("XOAUTH2", lambda challenge=None: "" if challenge else proof)
        elif self._user:
            self._smtp.login(self._user, self._password)

    def _token(self) -> str:
        """Fetch an access token by client credentials (RFC 6749, 4.4). Each connection gets a new one."""
        import httpx2

        url, client, secret = self._oauth
        form = {"grant_type": "client_credentials", "client_id": client, "client_secret": secret}
        form["scope"] = _setting(None, "SCOPE") or _MICROSOFT_SCOPE
        try:
            answer = dict(httpx2.post(url, data=form, timeout=_SECONDS, verify=self._context).json())
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, TypeError) as error:
            raise DeliveryError(f"{url} gave no token: {_words(str(error))}. Check WHOMTO_SMTP_TOKEN_URL.") from None
        if "access_token" not in answer:
            cause = _words(str(answer.get("error_description") or answer.get("error")))
            raise DeliveryError(f"{url} gave no token: {cause}. Check WHOMTO_SMTP_CLIENT_ID and its secret.")
        return str(answer["access_token"])

    def _try(self, address: str, mail: bytes) -> str | None:
        """Return the server's refusal of this mail, if any. Raises DeliveryError if no other mail would do better."""
        self.open()
        smtp, step = self._smtp, "sender"
        assert smtp
        try:
            code, words = smtp.mail(self._sender[1])
            if code < 300:
                step, (code, words) = "recipient", smtp.rcpt(address)
            if code < 300:
                step = "data"
                code, words = smtp.data(mail)
        except smtplib.SMTPResponseException as error:
            code, words = error.smtp_code, _words(error.smtp_error).encode()
        except OSError as error:
            if step == "data":
                self.close(politely=False)
                return UNANSWERED.answer
            code, words = _CLOSING, str(error).encode()
        if 200 <= code < 300:
            return None
        answer = f"{code} {_words(words)}"
        if code == _CLOSING or (code < 500 and step == "sender"):  # A new connection also renews an expired token.
            self.close(politely=False)
            return answer
        with suppress(OSError):
            smtp.rset()
        if _NO_PASSWORDS.search(answer):
            raise DeliveryError(f"The mail server answered {answer}. {_USE_OAUTH}")
        if _QUOTA_SPENT.match(answer):
            raise DeliveryError(f"The mail server takes no more, as when the day's quota is spent: {answer}.")
        if code == _NEEDS_SIGN_IN:
            raise DeliveryError(f"The mail server answered {answer}. Set WHOMTO_SMTP_USER and {_PASSWORD}.")
        if step == "sender":
            raise DeliveryError(
                f"The mail server refused the sender {self._sender[1]}: {answer}. Check WHOMTO_SMTP_FROM."
            )
        return answer

    def _explained(self, error: Exception) -> str:
        place = f"The mail server {self._host}:{self._port}"
        match error:
            case DeliveryError():
                return str(error)
            case ssl.SSLCertVerificationError():
                return (
                    f"{place} has a certificate that cannot be trusted: {error.verify_message.rstrip('.')}. "
                    "Use the name on the certificate, and name your own authority's in WHOMTO_SMTP_CA."
                )
            case smtplib.SMTPNotSupportedError(args=("STARTTLS",)):
                return f"{place} offers no TLS, and mails hold sign-in links. Use a port that has it: 587 or 465."
            case smtplib.SMTPAuthenticationError():
                words = _words(error.smtp_error)
                fix = "Check that the app may send as this user." if all(self._oauth) else f"Check {_PASSWORD}."
                fix = _USE_OAUTH if _NO_PASSWORDS.search(words) else fix
                return f"{place} refused the user {self._user or self._sender[1]}: {words}. {fix}"
            case smtplib.SMTPResponseException():
                return f"{place} answered {error.smtp_code} {_words(error.smtp_error)}. Ask whoever runs it."
        cause = (getattr(error, "strerror", None) or str(error)).rstrip(".")
        return f"{place} cannot be used: {cause}. Check WHOMTO_SMTP_HOST, WHOMTO_SMTP_PORT and WHOMTO_SMTP_TLS."


def _setting(given: object, name: str) -> str:
    return str(given or os.environ.get(f"WHOMTO_SMTP_{name}", "")).strip()


def _sender(server: Server) -> tuple[str, str]:
    """Return the name and the address that mails come from."""
    if not (text := _setting(server.sender, "FROM")):
        raise InputError("No sender is set. Set WHOMTO_SMTP_FROM to an address such as whomto@example.org.")
    name, address = parseaddr(text)
    if not (checked := mailbox(address)):
        raise InputError(f"The sender {text!r} is no address. Write it like 'Coffee club <coffee@example.org>'.")
    return name or "whomto", checked


def _port_and_tls(server: Server) -> tuple[int, bool]:
    port, tls = _setting(server.port, "PORT"), _setting(server.tls, "TLS").lower()
    if tls not in ("", "starttls", "implicit"):
        raise InputError(f"There is no TLS mode {tls!r}, and no sending without TLS. Choose starttls or implicit.")
    if port and not (port.isdecimal() and len(port) <= 5 and 0 < int(port) < 2**16):
        raise InputError(f"{port!r} is no port. Most mail servers use 587 or 465.")
    number = int(port or (_IMPLICIT_PORT if tls == "implicit" else _STARTTLS_PORT))
    return number, tls == "implicit" if tls else number == _IMPLICIT_PORT


def _words(reply: bytes | str) -> str:
    return one_line(reply.decode(errors="replace") if isinstance(reply, bytes) else reply)[:200].rstrip(".")

"""The ways in which a message reaches somebody, one to a file.

A new channel is a module in this folder with a function `channel(data: LiveData) -> Channel | None`, which returns
None unless the channel is set up. Each person gets their messages by the first channel that can reach them. Mail
comes last.
"""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple, Protocol, runtime_checkable

import polars as pl

from whomto.delivery.messages import Links, Message
from whomto.errors import WhomtoError
from whomto.lists.live import LiveData


class DeliveryError(WhomtoError):
    """A channel can take no message for now. The one that was being sent did not go out."""


class Recipient(NamedTuple):
    name: str | None
    address: str
    """As `Channel.addresses` gave it."""


@dataclass(frozen=True)
class Refusal:
    """Why one message did not go out, as far as is known. Others may still."""

    answer: str
    temporary: bool = False
    """Whether trying again later may help."""


UNANSWERED = Refusal("no_answer (The server did not say whether the message arrived.)", temporary=True)


class Channel(Protocol):
    """Making one contacts nobody, since previews use it too.

    A message is recorded once `send` has returned None. So none is lost, and only the one in flight can go twice.
    """

    has_brief_links: bool
    """Whether its links sign in only for some minutes, since a chat's owners can export its messages."""

    def addresses(self, people: pl.DataFrame) -> pl.Series:
        """Return each person's address on this channel, or null. `people` has key, id, name and email."""

    def open(self) -> None:
        """Check the settings and connect, unless connected already. No sign-in link is made before this works."""

    def send(self, to: Recipient, message: Message, links: Links) -> Refusal | None:
        """Render the message for one reader, and send it."""

    def close(self) -> None:
        """Disconnect. It is also called on a channel that was never opened."""


@runtime_checkable
class GroupChannel(Channel, Protocol):
    """A channel that can also write one message to all the people of an introduction."""

    largest_group: int

    def send_to_group(self, to: Sequence[Recipient], message: Message, links: Links) -> Refusal | None:
        """Send a message that has only what all its readers may see. `links` signs nobody in."""


def other_channels(data: LiveData) -> list[Channel]:
    """Return the channels that are set up, other than mail, in the order of their modules' names."""
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    found = (module.channel(data) for module in modules if hasattr(module, "channel"))
    return [channel for channel in found if channel is not None]

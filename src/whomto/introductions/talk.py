"""Something to talk about for two people who sit together.

Companions read this side by side, so it rests on nothing that only one of them may see: no private message,
bookmark or verdict, not even the reader's own.
"""

from collections import ChainMap
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from whomto.engine.explain.reasons import sentence, told
from whomto.engine.features import FAMILIES
from whomto.engine.features.contacts import YOUR_MESSAGES
from whomto.engine.features.groups import SHARED_GROUPS, group_tie
from whomto.engine.features.meaning import COMPLEMENT, SUBJECT, complement
from whomto.engine.features.signal import Topic
from whomto.engine.features.social import LINKS_TO_YOU
from whomto.engine.features.wording import Text, Wording
from whomto.engine.features.work import their_work
from whomto.engine.graph.names import name_key, name_keys
from whomto.engine.graph.network import Network
from whomto.engine.graph.org import profile, same
from whomto.engine.kernels.arrays import Pairs
from whomto.engine.text.colleagues import are_colleagues_at_an_event
from whomto.introductions.seats import companions
from whomto.threads import in_parallel

_PAIRS_IN_A_BLOCK = 20_000
_ALONE = "Their companions are no longer taking part"
_PUBLIC: WeakKeyDictionary[Network, Network] = WeakKeyDictionary()


def worded(network: Network, pairs: pl.DataFrame, *, in_public: bool, sign_up: str | None = None) -> pl.DataFrame:
    """Add the `reason` that each person is given for the candidate, and how `telling` it is; the least is best.

    A group that both are in is named only if nobody else will read it. The group `sign_up`, whose members the round
    is for, is never named. Where a colleague of the candidate's reads along, their answers are not quoted.
    """
    distinct = pairs.select("person", "candidate").unique().sort("person", "candidate")
    public = _public(network)
    topics = _topics(public, in_public, sign_up)
    everybody = Pairs.of(distinct["person"].to_numpy(), distinct["candidate"].to_numpy())
    watched = everybody.candidate[are_colleagues_at_an_event(public, everybody) & in_public]
    is_watched = np.isin(everybody.candidate, watched)
    discreet = [topic for topic in topics if topic.label not in (SUBJECT.topic.label, COMPLEMENT.topic.label)]

    def block(topics: list[Topic], rows: pl.DataFrame) -> pl.DataFrame:
        asked = Pairs.of(rows["person"].to_numpy(), rows["candidate"].to_numpy())
        tie, among, addition, says_work = told(public, topics, asked)
        if (strangers := np.flatnonzero(np.isinf(among))).size:
            addition[strangers] = their_work(public, asked.take(strangers)).clauses
            says_work[strangers] = addition[strangers].astype(bool)
        question = np.where(says_work, "", _questions(network, asked).clauses)
        reasons = pl.Series(list(map(sentence, tie, addition, question.tolist())), dtype=pl.String)
        return rows.with_columns(reason=reasons, telling=np.minimum(among, 1e6) * np.where(says_work, 1, 2))

    parts = [(topics, distinct.filter(~is_watched)), (discreet, distinct.filter(is_watched))]
    tasks = [(some, rows) for some, part in parts for rows in part.iter_slices(_PAIRS_IN_A_BLOCK)]
    blocks = in_parallel(lambda task: block(*task), tasks or [(topics, distinct)])
    return pairs.join(pl.concat(blocks), on=["person", "candidate"], maintain_order="left")


def listed(network: Network, seats: pl.DataFrame) -> pl.DataFrame:
    """round, group, person, name, reason. Of several companions, the reason is about the most telling one."""
    pairs = worded(network, companions(seats), in_public=True)
    about = pl.format("With {}: {}", pl.lit(network.people["name"]).gather("candidate"), "reason")
    best = (
        pairs.with_columns(
            reason=pl.when(pl.len().over("round", "group", "person") > 1).then(about).otherwise("reason")
        )
        # Among equals the next person round the table, so that not everybody is sent to the first.
        .sort("telling", pl.col("candidate") < pl.col("person"), "candidate")
        .unique(["round", "group", "person"], keep="first")
    )
    rows = (
        seats.drop_nulls("group")
        .join(best, on=["round", "group", "person"], how="left")
        .sort("round", "group", "person")
    )
    who = network.people["id", "name"][rows["person"]]
    return rows.select("round", "group", person=who["id"], name=who["name"], reason=pl.col("reason").fill_null(_ALONE))


def _questions(network: Network, pairs: Pairs) -> Wording:
    """What to ask where the data does not say what the candidate works on. Their title stands on the card already."""
    theirs, mine = (Text(network.people["department"], people) for people in (pairs.candidate, pairs.person))
    differs = same(profile(network).department, pairs) == 0
    wording = Wording(pairs).when(differs, "ask what {} is busy with, and where it meets your work in {}", theirs, mine)
    return wording.when(~differs, "ask what they are working on, and what they could use help with")


def _topics(network: Network, in_public: bool, sign_up: str | None) -> list[Topic]:
    """Return the topics that have data. A link between the two people themselves is nothing to talk about."""
    signals = [signal for family in FAMILIES.values() for signal in family if signal.has_data(network)]
    topics = dict.fromkeys(signal.topic for signal in signals)
    kept = [topic for topic in topics if topic not in (SHARED_GROUPS, LINKS_TO_YOU, YOUR_MESSAGES, COMPLEMENT.topic)]
    if COMPLEMENT.topic in topics:
        kept.append(replace(COMPLEMENT.topic, tie=partial(complement, with_jobs=False)))
    if SHARED_GROUPS in topics and not in_public:
        is_sign_up = name_key(pl.col("name")).str.strip_chars("# ") == name_keys([sign_up or ""])[0].strip("# ")
        without = network["groups"].select(is_sign_up).to_series().to_numpy()
        kept.append(replace(SHARED_GROUPS, tie=partial(group_tie, without=without), distant_tie=None))
    return kept


def _public(network: Network) -> Network:
    """Return the network without private messages and bookmarks. Views that read neither are shared with it."""
    if network not in _PUBLIC:
        public = {"messages": network["messages"].filter("public"), "bookmarks": network["bookmarks"].clear()}
        changed = {name: rows for name, rows in public.items() if rows.height < network[name].height}
        stamps = network.stamps | {name: network.stamps.get(name, "") + "public" for name in changed}
        tables = ChainMap(changed, network.tables)  # type: ignore[arg-type]
        _PUBLIC[network] = Network(tables, network.link_kind, [network.views, *network.earlier], stamps)
        _PUBLIC[network].embedder = network.embedder
    return _PUBLIC[network]

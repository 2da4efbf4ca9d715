"""RSR's graph (section 3): people, then papers, then entities, with an inverse for every edge.

Several statements may join two nodes. They make one edge, since the walk is uniform over neighbours.
"""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from whomto.engine.graph.kinds import EntityKind
from whomto.engine.graph.network import Network, texts_at, view
from whomto.engine.kernels.arrays import Array, Csr

WROTE, APPEARED_IN, BOOKMARKED = -1, -2, -3
RELATIONS = {WROTE: "publication", APPEARED_IN: "venue", BOOKMARKED: "bookmark"}
"""The origins of the statements that are not rows of `facts`, and their relation words."""
_OF_PROCEEDINGS = re.compile(
    r"^the Proceedings of |: Proceedings of .*|\W+(Companion )?Volume\b.*|\W+(Long|Short|Technical|Poster) Papers\W*$"
)


class Statements(NamedTuple):
    """Each leads from a person, or from a paper to its venue."""

    tail: Array
    head: Array
    origin: Array
    """A row of `facts`, or a key of `RELATIONS`."""
    year: Array
    """0 where unknown."""


def has_fact_graph(network: Network) -> bool:
    return any(network[table].height for table in ("facts", "authorships", "bookmarks"))


def node_count(network: Network) -> int:
    return network.size + network["papers"].height + network["entities"].height


def statements(network: Network) -> Statements:
    """Facts, authorships, the venues of the papers that have an author by now, and bookmarks."""
    paper = pl.col("paper") + network.size
    papers = network["papers"].select("year", "venue_node", paper=pl.int_range(pl.len(), dtype=pl.Int32))
    wrote = network["authorships"].join(papers, on="paper", maintain_order="left")
    appeared = wrote.unique("paper", maintain_order=True).drop_nulls("venue_node")
    parts = [
        network["facts"].select(
            tail="person", head="node", origin=pl.int_range(pl.len()), year=pl.coalesce("year", "end_year")
        ),
        wrote.select(tail="person", head=paper, origin=WROTE, year="year"),
        appeared.select(tail=paper, head="venue_node", origin=APPEARED_IN, year="year"),
        network["bookmarks"].select(tail="person", head=paper, origin=BOOKMARKED, year=0),
    ]
    rows = pl.concat(part.cast(pl.Int32) for part in parts).fill_null(0)
    return Statements(*(rows[column].to_numpy(writable=True) for column in Statements._fields))


@view
def fact_graph(network: Network) -> Csr:
    """Each node's neighbours. The value is 1 on a public edge, and 0 on one that only a bookmark makes."""
    tail, head, origin, _ = statements(network)
    public = np.tile(origin != BOOKMARKED, 2)
    graph = Csr.of(np.append(tail, head), np.append(head, tail), node_count(network), public)
    return graph.weighted(graph.values[:, 0] > 0)


@view
def node_kinds(network: Network) -> Array:
    """Each node's `EntityKind`. An entity can be a person or a paper too, of whom nothing else is known."""
    own = np.repeat(np.array([EntityKind.PERSON, EntityKind.PAPER], np.int8), [network.size, network["papers"].height])
    return np.append(own, network["entities"]["kind"].to_numpy())


def may_be_named(network: Network) -> Array:
    return np.append(network.active, np.ones(node_count(network) - network.size, bool))


def node_names(network: Network, nodes: Array, *, in_a_sentence: bool = False) -> Array:
    """An array of Python strings with the shape of `nodes`, and None where a node is -1."""
    papers, entities = network["papers"], network["entities"]
    names = np.full(nodes.shape, None, object)
    _fill(names, nodes, network.people["name"])
    _fill(names, nodes - network.size, papers["phrase" if in_a_sentence else "name"])
    _fill(names, nodes - network.size - papers.height, entities["phrase" if in_a_sentence else "name"])
    if in_a_sentence:  # People take part in an event, not in its proceedings.
        is_entity = nodes >= network.size + papers.height
        names[is_entity] = [
            _OF_PROCEEDINGS.sub("", name) if "Proceedings of " in name else name for name in names[is_entity]
        ]
    return names


def relation_words(network: Network, origins: Array) -> Array:
    """An array of Python strings with the shape of `origins`."""
    words = np.full(origins.shape, None, object)
    _fill(words, origins, network["facts"]["relation"])
    for origin, word in RELATIONS.items():
        words[origins == origin] = word
    return words


def _fill(found: Array, rows: Array, texts: pl.Series) -> None:
    inside = (rows >= 0) & (rows < len(texts))
    found[inside] = texts_at(texts, rows[inside])

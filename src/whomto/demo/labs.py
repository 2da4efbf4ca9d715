"""The demo conference's researchers: their labs, and who writes with whom."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from whomto.demo.draws import Array, one_of_run, skewed, weighted

YEAR = 2025  # of the conference
TOPICS_A_FIELD = 5


@dataclass(frozen=True)
class Researchers:
    """Arrays by person, sorted by lab and so by field. A lab's first member is its head."""

    lab: Array
    head: Array
    field: Array
    topic: Array
    institution: Array
    started: Array
    """The year in which their doctorate began."""
    output: Array

    @property
    def is_head(self) -> Array:
        return np.asarray(self.head == np.arange(len(self.head)))


def found_labs(rng: Generator, size: int, fields: int, institutions: int) -> Researchers:
    labs = 1 + size // 7
    lab = np.sort(np.concatenate([np.arange(labs), weighted(rng, rng.lognormal(0, 0.5, labs), size - labs)]))
    head = np.searchsorted(lab, lab)
    is_head = head == np.arange(size)
    field = np.sort(skewed(rng, fields, labs))[lab]
    speciality = rng.integers(TOPICS_A_FIELD, size=size)
    topic = field * TOPICS_A_FIELD + np.where(rng.random(size) < 0.6, speciality[head], speciality)
    started = YEAR - np.where(is_head, rng.integers(17, 32, size), rng.integers(1, 12, size))
    institution = weighted(rng, rng.lognormal(0, 0.7, institutions), labs)[lab]
    return Researchers(lab, head, field, topic, institution, started, rng.lognormal(0, 0.6, size))


def write_papers(rng: Generator, people: Researchers) -> tuple[Array, Array, Array, Array]:
    """Ten years of papers: each one's lead and year, then (paper, author) pairs in byline order."""
    size = len(people.lab)
    leads, years = [], []
    paper, author = np.empty(0, np.int64), np.empty(0, np.int64)
    written = 0
    for year in range(YEAR - 9, YEAR + 1):
        active = people.started < year
        lead = weighted(rng, people.output * active, 1 + int(0.45 * active.sum()))
        byline = [
            (lead, 1.0),
            (one_of_run(rng, people.lab, people.lab[lead]), 0.7),
            (_past_coauthor(rng, paper, author, lead), 0.5),
            (_past_coauthor(rng, paper, author, _past_coauthor(rng, paper, author, lead)), 0.5),
            (one_of_run(rng, people.field, people.field[lead]), 0.25),
            (rng.integers(size, size=len(lead)), 0.06),
            (people.head[lead], 0.7),
        ]
        writers = np.column_stack([who for who, _ in byline])
        signs = (rng.random(writers.shape) < [chance for _, chance in byline]) & active[writers]
        for place in range(1, len(byline)):
            signs[:, place] &= ~((writers[:, :place] == writers[:, [place]]) & signs[:, :place]).any(axis=1)
        paper = np.concatenate([paper, written + np.nonzero(signs)[0]])
        author = np.concatenate([author, writers[signs]])
        written += len(lead)
        leads.append(lead)
        years.append(np.full(len(lead), year))
    return np.concatenate(leads), np.concatenate(years), paper, author


def _past_coauthor(rng: Generator, paper: Array, author: Array, people: Array) -> Array:
    """An author of one of each person's papers so far; the person themself if they have none."""
    if not len(paper):
        return people
    by_author = np.argsort(author, kind="stable")
    own = one_of_run(rng, author[by_author], people)
    return np.where(own >= 0, author[one_of_run(rng, paper, paper[by_author[own]])], people)

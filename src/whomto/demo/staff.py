"""The demo company's people: an org tree with departments, titles, offices and hiring dates."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.random import Generator

from whomto.demo.draws import Array, skewed, weighted, words
from whomto.demo.names import CITIES

DAY = 24 * 60  # times are minutes since the company's first day
END = 5 * 365 * DAY

# Each division's head, its relative size, and four departments with their usual job.
_DIVISIONS = [
    ("Technology", 3.0, "Platform:Software Engineer,Mobile:Mobile Engineer,"
     "Infrastructure:Reliability Engineer,Security:Security Engineer"),
    ("Revenue", 1.8, "Enterprise Sales:Account Executive,Customer Success:Success Consultant,"
     "Partnerships:Partner Specialist,Solutions:Solutions Architect"),
    ("Product", 1.3, "Product:Product Owner,Design:Product Designer,Data Science:Data Scientist,"
     "User Research:User Researcher"),
    ("Operating", 1.2, "Support:Support Specialist,IT:Systems Administrator,Supply Chain:Supply Planner,"
     "Workplace:Workplace Coordinator"),
    ("Marketing", 0.9, "Brand:Content Strategist,Growth:Growth Analyst,Events:Event Producer,"
     "Communications:Communications Specialist"),
    ("Financial", 0.7, "Accounting:Accountant,Planning:Financial Analyst,Legal:Counsel,Procurement:Buyer"),
    ("People", 0.6, "Recruiting:Recruiter,People Operations:HR Partner,Learning:Trainer,"
     "Payroll:Payroll Analyst"),
]  # fmt: skip
_JOBS = [job.split(":") for *_, jobs in _DIVISIONS for job in jobs.split(",")]
DEPARTMENTS = [department for department, _ in _JOBS]
_LEADS = ["Manager", "Director", "Senior Director", "Vice President", "Senior Vice President"]
_GRADES = ["", "Senior ", "", "Associate ", "Senior ", "", "Principal "]
_SPAN = 6.5


@dataclass(frozen=True)
class Staff:
    """Arrays by person. People are in order of level, then of manager, so `manager` is sorted."""

    manager: Array
    """-1 for person 0, the chief executive."""
    level: Array
    seat: Array
    """A place in a walk round the org chart: people with near seats work closely together."""
    department: Array
    city: Array
    joined: Array
    activity: Array
    """How much somebody follows and posts; 0 for a newcomer."""
    fame: Array


def hire(rng: Generator, size: int) -> Staff:
    manager, level = np.full(size, -1), np.zeros(size, np.int64)
    department = np.zeros(size, np.int64)
    left, width = np.zeros(size), np.ones(size)
    city = skewed(rng, min(CITIES.height, 1 + size // 40), size)
    starts = _level_starts(size)
    for depth, ((above, start), (_, stop)) in enumerate(pairwise(pairwise(starts)), 1):
        weights = rng.uniform(0.5, 1.5, start - above)
        if depth == 2:
            weights = np.resize([weight for _, weight, _ in _DIVISIONS], start - above)
        reports = 1 + np.bincount(weighted(rng, weights, stop - 2 * start + above), minlength=start - above)
        boss = np.repeat(np.arange(above, start), reports)
        turn = np.arange(len(boss)) - np.searchsorted(boss, boss)
        here = slice(start, stop)
        manager[here], level[here] = boss, depth
        width[here] = width[boss] / reports[boss - above]
        left[here] = left[boss] + turn * width[here]
        department[here] = (department[boss] + {1: 4 * turn, 2: turn % 4}.get(depth, 0)) % len(DEPARTMENTS)
        city[here] = np.where(rng.random(len(boss)) < (0.7 if depth > 2 else 0.3), city[boss], city[here])
    height = level.max() - level
    joined = ((END - 30 * DAY) * rng.random(size) ** (1.2 + 0.7 * height)).astype(np.int64)
    newcomer = (height == 0) & (rng.random(size) < 0.02)
    newcomer[-1] |= size >= 5
    joined[newcomer] = END - rng.integers(DAY, 14 * DAY, newcomer.sum())
    joined[0] = 0
    activity = rng.lognormal(0, 0.8, size) * (1.3 - joined / END) * ~newcomer
    fame = np.sqrt(activity) * (1 + rng.pareto(1.8, size)) * 2.5**height
    seat = np.argsort(np.argsort(left, kind="stable"))
    return Staff(manager, level, seat, department, city, joined // DAY * DAY, activity / activity.mean(), fame)


def _level_starts(size: int) -> list[int]:
    """Where each level begins, then `size`. Each level is larger than the one above."""
    depth = max(1, round(np.log(size * (1 - 1 / _SPAN)) / np.log(_SPAN)))
    shares = (size ** (1 / depth) * 0.96) ** np.arange(1, depth + 1)
    return [0, 1, *(1 + np.round((size - 1) * np.cumsum(shares) / shares.sum())).astype(int)]


def departments(staff: Staff) -> pl.Series:
    executive = staff.level <= (1 if staff.level.max() > 2 else 0)
    return words([*DEPARTMENTS, "Leadership"], np.where(executive, len(DEPARTMENTS), staff.department))


def titles(rng: Generator, staff: Staff) -> pl.Series:
    height = staff.level.max() - staff.level
    job = words(_GRADES, rng.integers(len(_GRADES), size=len(height)))
    job += words([job for _, job in _JOBS], staff.department)
    lead = words(_LEADS, np.minimum(height, len(_LEADS)) - 1) + ", " + words(DEPARTMENTS, staff.department)
    chief = words([f"Chief {name} Officer" for name, *_ in _DIVISIONS], staff.department // 4)
    title = job.zip_with(pl.Series(height == 0), chief.zip_with(departments(staff) == "Leadership", lead))
    return title.scatter(0, "Chief Executive Officer")

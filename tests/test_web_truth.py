"""Filters, profiles and the admin's overview say only what holds for the data. In real Chromium."""

import pytest
from chromium import browser, new_page, sign_in  # noqa: F401
from playwright.sync_api import expect
from web import serving

from whomto import Workspace
from whomto.members.member import Member

# ruff: noqa: F811

TABLES = {
    "people": """id,name,department,country,consent
ada,Ada Okoro,Sales,NO,yes
ben,Ben Ito,Sales,JP,yes
cho,Cho Min,Sales,KR,yes
dev,Dev Rao,Sales,,yes
eve,Eve Lund,Legal,NO,no
""",
    "follows": "source,target\nada,ben\nben,cho\nben,dev\n",
    "memberships": "person,group\nada,Choir\ncho,Choir\ndev,Choir\nada,Chess\neve,Chess\n",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, workspace = tmp_path_factory.mktemp("tables"), Workspace(tmp_path_factory.mktemp("workspace"))
    for table, text in TABLES.items():
        (folder / f"{table}.csv").write_text(text)
    workspace.import_(folder)
    workspace.build()
    expect.set_options(timeout=30_000)
    with serving(workspace.path) as site:
        yield site


def test_only_filters_that_somebody_fits_are_offered(site, browser):
    with new_page(browser) as page:
        sign_in(page, site.link("ada"))
        expect(page.locator("[name=department] option")).to_have_text(["Any", "The same as yours"])
        expect(page.locator("[name=country] option")).to_have_text(["Any", "Other than yours"])
        expect(page.locator("[name=group] option")).to_have_text(["Any", "Choir"])
        page.goto(f"{site.url}/?goal=discover&department=same")
        expect(page.get_by_role("article")).to_have_count(2)


def test_somebody_with_no_country_is_not_from_another(site, browser):
    with new_page(browser) as page:
        sign_in(page, site.link("ada"))
        expect(page.get_by_role("article")).to_have_count(2)
        page.get_by_text("Filters").click()
        page.get_by_label("Country").select_option("other")
        page.get_by_role("button", name="Apply").click()
        expect(page.locator("article h2")).to_have_text(["Cho Min"])


@pytest.mark.parametrize("goal", ["connect", "discover"])
def test_a_profile_gives_the_reason_for_the_goal_of_its_card(site, browser, goal, monkeypatch):
    goals, why = [], Member.why
    monkeypatch.setattr(Member, "why", lambda me, other, goal: goals.append(goal) or why(me, other, goal=goal))
    with new_page(browser) as page:
        sign_in(page, site.link("ada"))
        page.goto(f"{site.url}/?goal={goal}")
        on_card = page.locator("article .reason").first.inner_text().partition(" See how")[0]
        page.locator("article h2 a").first.click()
        expect(page.locator(".profile .reason")).to_have_text(on_card)
    assert goals == [goal]


def test_a_profile_says_that_you_follow_them(site, browser):
    with new_page(browser) as page:
        for reader, other, count in (("ada", "ben", 1), ("ben", "ada", 0)):
            sign_in(page, site.link(reader))
            page.goto(f"{site.url}/person?id={other}")
            expect(page.get_by_text("You follow them", exact=True)).to_have_count(count)


def test_the_overview_says_that_a_consent_column_decides(site, browser):
    site.workspace.settings(opt_in=True)
    with new_page(browser) as page:
        sign_in(page, site.link())
        expect(page.locator("#consent")).to_contain_text("People with a yes take part, and are not asked again")
        assert "until they agree" not in page.content()

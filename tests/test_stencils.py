"""A stencil gives what Jinja gives."""

import polars as pl
import pytest
from jinja2 import ChoiceLoader, DictLoader
from web import import_staff, serving

from whomto import Workspace
from whomto.web import card_lists, list_pages
from whomto.web.stencils import filled, templates

AWKWARD = "<b>\"Q\" & 'A' {{ csrf }} {0} %s \0 é"


def by_jinja(template, texts, **fixed):
    return templates.get_template(template).render({**texts, **fixed})


def test_list_pages_are_those_that_jinja_renders(tmp_path, monkeypatch):
    with serving(import_staff(tmp_path)) as site:
        site.workspace.member("cho").set_words(title=AWKWARD.replace("\0", ""))
        site.workspace.member("ada").set_words(title="")
        ben, asked = site.member("ben"), [{"goal": "connect"}, {"k": 1}, {"k": 20}, {"goal": "connect", "x": AWKWARD}]
        quick = [ben.get("/", params=params).text for params in asked]
        assert "&lt;b&gt;&#34;Q&#34; &amp; &#39;A&#39; {{ csrf }} {0} %s" in quick[0] and "<b>" not in quick[0]
        monkeypatch.setattr(card_lists, "filled", by_jinja)
        monkeypatch.setattr(list_pages, "_usual_page", list_pages._any_page)
        assert [ben.get("/", params=params).text for params in asked] == quick


def test_groups_subjects_comments_and_banners_stay_text(tmp_path, monkeypatch):
    text, folder = AWKWARD.replace("\0 ", ""), import_staff(tmp_path)
    Workspace(folder).import_(memberships=pl.DataFrame({"person": ["ben", "cho", "eve"], "group": text}))
    Workspace(folder).build()
    with serving(folder) as site:
        for one, other in (("ben", "eve"), ("eve", "ben")):
            site.workspace.member(one).feedback(other, "interested", comment=text)
        site.workspace.member("cho").set_words(about=f"Kayaks {text}")
        limits = [{}, {"group": text}, {"subject": f"Kayaks {text}"}]
        ben, asked = site.member("ben"), [{"goal": "connect"} | each for each in limits]
        quick = [ben.get("/", params=params).text for params in asked]
        for page in quick:
            assert all(part in page for part in ('class="card person"', 'class="card matches"', '<option value="&lt;b'))
            assert "<b>" not in page and "<script>alert" not in page
        monkeypatch.setattr(card_lists, "filled", by_jinja)
        monkeypatch.setattr(list_pages, "filled", by_jinja)
        monkeypatch.setattr(list_pages, "_usual_page", list_pages._any_page)
        assert [ben.get("/", params=params).text for params in asked] == quick


@pytest.fixture
def template(monkeypatch):
    sources = {}
    monkeypatch.setattr(templates, "loader", ChoiceLoader([DictLoader(sources), templates.loader]))
    return lambda source: sources.setdefault(source, source)


@pytest.mark.parametrize("text", ["", "plain", AWKWARD])
def test_texts_stay_text(template, text):
    name = template('<a title="{{ text }}">{% if text %}{{ text }}{% else %}none{% endif %} {{ other }}</a>')
    assert filled(name, {"text": text}, other=AWKWARD) == by_jinja(name, {"text": text}, other=AWKWARD)


@pytest.mark.parametrize("use", ["text | upper", "text == 'a'", "text in ('a', 'b')", "text ~ 'a'", "text | length"])
def test_a_template_that_needs_the_text_itself_fails(template, use):
    with pytest.raises(TypeError):
        filled(template("{{ " + use + " }}"), {"text": "a"})

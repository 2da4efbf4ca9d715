import pytest

from whomto.errors import InputError
from whomto.profiles.pages import MAX_BYTES, MAX_CHARACTERS, MAX_MARKDOWN, Link, read_page

URL = "https://example.org/ada/"


def pdf(lines):
    text = " ".join(f"({line}) Tj 0 -20 Td" for line in lines)
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<<>>stream\nBT /F 12 Tf 50 700 Td {text} ET\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ).encode()


def test_html_keeps_its_structure():
    page = read_page(
        b"""<title> Ada  Byron </title><nav><a href="../">Home</a></nav><script>let x</script>
        <img alt="Portrait" src=a.png><h2>Education</h2><p>PhD,<br>see <a href="cv.pdf">my <b>CV</b></a></p>
        <table><tr><td>2010<td>BSc</table>""",
        URL,
        "html",
    )
    assert (page.title, page.headings, page.captions) == ("Ada Byron", ["Education"], ["Portrait"])
    assert page.links == [Link("Home", "https://example.org/"), Link("my CV", URL + "cv.pdf")]
    assert [(block.text, block.heading, block.furniture) for block in page.blocks] == [
        ("Home", "", True),
        ("Education", "", False),
        ("PhD,\nsee my CV", "Education", False),
        ("2010\tBSc", "Education", False),
    ]


def test_markdown_loses_its_front_matter():
    page = read_page(b"---\nlayout: cv\n---\n# Ada\n\n- [CV](cv.pdf)", URL, "md")
    assert (page.text, page.headings, page.links) == ("Ada\nCV", ["Ada"], [Link("CV", URL + "cv.pdf")])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_in_any_usual_encoding(encoding):
    text = "Zoé studied at Université de Genève <then> left."
    assert read_page(text.encode(encoding), URL, "txt").text == text


@pytest.mark.parametrize(
    ("declared", "real", "text"),
    [
        ("ISO-8859-2", "iso-8859-2", "University of Łódź"),
        ("windows-1251", "cp1251", "Московский университет"),
        ("Shift_JIS", "shift_jis", "京都大学"),
        ("iso-8859-1", "cp1252", "Zoé, 2012\u20132016"),
        ("utf-8", "cp1252", "Université de Genève"),
        ("iso-8859-2", "utf-8", "University of Łódź"),
    ],
)
def test_a_page_in_the_encoding_that_it_declares(declared, real, text):
    assert read_page(f'<meta charset="{declared}"><p>{text}'.encode(real), URL, "html").text == text


def test_pdf():
    assert read_page(pdf(["Education", "PhD, 2010"]), URL, "pdf").text == "Education\nPhD, 2010"


@pytest.mark.parametrize("kind", ["html", "md", "txt"])
def test_empty_and_long_pages(kind):
    assert read_page(b"", URL, kind).blocks == []
    assert len(read_page(b"a" * (MAX_CHARACTERS + 9), URL, kind).text) == (
        MAX_MARKDOWN if kind == "md" else MAX_CHARACTERS
    )


def test_depth_within_the_limit_and_a_broken_address():
    page = read_page(b"<div>" * 3000 + b'<a href="http://[">x</a>', URL, "html")
    assert (page.text, page.links) == ("x", [Link("x", "")])


@pytest.mark.parametrize(
    ("content", "kind", "cause"),
    [(b"<div>" * 200_000, "html", "deep"), (b"not a PDF", "pdf", "damaged"), (bytes(MAX_BYTES + 1), "txt", "larger")],
    ids=["nested", "damaged", "huge"],
)
def test_refusals_name_the_page_and_the_cause(content, kind, cause):
    with pytest.raises(InputError, match=f"{URL} .*{cause}"):
        read_page(content, URL, kind)


def test_separate_accents_join_their_letters():
    assert read_page("Gene\u0300ve".encode(), URL, "txt").text == "Genève"

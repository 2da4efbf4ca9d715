"""The real tagger. Its first use downloads the model."""

import polars as pl
import pytest

from whomto.errors import InputError
from whomto.profiles.extract import extract_facts
from whomto.profiles.extract.tagger import load_tagger
from whomto.profiles.pages import read_page

pytest.importorskip("torch")
pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def tagger():
    return load_tagger(True)


def test_whole_names_whatever_the_batch(tagger):
    texts = ["Hello.", "Krzysztof Wojciechowski left Siemens and lives in Ljubljana.", "and so on, " * 300]
    tags = tagger(texts)
    assert [(texts[1][start:end], tag) for start, end, tag in tags[1]] == [
        ("Krzysztof Wojciechowski", "PER"),
        ("Siemens", "ORG"),
        ("Ljubljana", "LOC"),
    ]
    assert tags == [tagger([text])[0] for text in texts]
    assert tagger([]) == []


def test_a_named_folder_adds_people_and_places(tagger, tmp_path):
    tagger.model.save_pretrained(tmp_path)
    tagger.tokenizer.save_pretrained(tmp_path)
    people = pl.DataFrame({"id": ["ada"], "name": ["Ada Byron"]})
    page = read_page(b"I am a professor at Lund University. I sail with Maria Rossi near Trieste.", "ada.txt", "txt")
    facts = extract_facts(people, [("ada", page)], tagger=tmp_path)
    assert set(facts.select("relation", "entity", "entity_type").rows()) == {
        ("employment", "Lund University", "organization"),
        ("other", "Maria Rossi", "person"),
        ("other", "Trieste", "location"),
    }


def test_a_folder_without_a_model(tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        load_tagger(tmp_path)

"""The kept word lists, against simplemma's own."""

import pytest
import simplemma

from docfuse.methods.revision import lexicon, word_list
from docfuse.methods.revision.word_list import KeptLists, WordList, packed

LEMMAS = {"Lampen": "Lampe", "Lampe": "Lampe", "Äpfel": "Apfel", "a b": "a", "a": "ein", "ab": "ab", "𝔞": "a"}


@pytest.fixture
def unpacked(monkeypatch, tmp_path):
    """The languages that simplemma was asked for."""
    asked = []
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(
        word_list.DefaultDictionaryFactory, "get_dictionary", lambda _, code: asked.append(code) or LEMMAS
    )
    return asked


@pytest.mark.parametrize("block", [1, 2, 256])
def test_a_packed_list_is_the_same_mapping(monkeypatch, block):
    monkeypatch.setattr(word_list, "_BLOCK", block)
    words = WordList(packed(LEMMAS))
    assert dict(words) == LEMMAS and len(words) == len(LEMMAS)
    absent = ["", "A", "Lamp", "ampen", "ein", "zz", "a\tein", "a\tein\na b", "\0", "\ud800"]
    assert not any(word in words for word in absent)


def test_a_list_with_a_separator_is_not_packed():
    with pytest.raises(ValueError, match="separator"):
        packed({"a\tb": "a"})


def test_a_list_is_unpacked_once_and_again_if_its_copy_is_damaged(unpacked, tmp_path):
    assert dict(KeptLists().get_dictionary("de")) == dict(KeptLists().get_dictionary("de")) == LEMMAS
    assert unpacked == ["de"]
    (kept,) = tmp_path.rglob("*.gz")
    for damaged in (kept.read_bytes()[:-9], b"", b"words"):
        kept.write_bytes(damaged)
        assert dict(KeptLists().get_dictionary("de")) == LEMMAS
    assert isinstance(KeptLists().get_dictionary("de"), WordList) and len(unpacked) == 4


def test_a_cache_that_cannot_be_written_costs_only_time(unpacked, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert KeptLists().get_dictionary("de") == LEMMAS


def test_words_are_known_and_reduced_as_by_simplemma(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    KeptLists().get_dictionary("en")
    monkeypatch.setattr(lexicon, "_readers", lexicon.cache(lexicon._readers.__wrapped__))
    for word in ["lamps", "Lamps", "LAMPS", "was", "london", "cafe\u0301s", "well-fed", "zorbles", "it's", "12", "\t"]:
        assert lexicon.knows("en", word) == simplemma.is_known(word, "en")
        assert lexicon.lemma("en", word) == simplemma.lemmatize(word, "en").lower()

import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from docfuse.errors import UserError
from docfuse.subwords.casing import tag_piece
from docfuse.subwords.learning import VocabularySettings, learn_vocabulary, save_vocabulary
from docfuse.subwords.vocabulary import Vocabulary

letters = st.characters(exclude_categories=("Cc", "Cs", "Zl", "Zp"), exclude_characters=" ")
words = st.one_of(st.text(letters, min_size=1), st.text("istIST eE".replace(" ", "") + "ßẞİıσςΣǅ▁", min_size=1))


@pytest.fixture(scope="module")
def cased(sentences):
    return learn_vocabulary(sentences, VocabularySettings(size=700, casing="inline"))


@given(st.lists(words, max_size=5).map(" ".join))
@example("5 m² … ½ ™ 🦉")
@example("Use <sep> and </s> and <T> and <0x41> here.")
@example("iPhone McDonald's STRAẞE İstanbul ÄÖÜ a▁b ▁")
def test_any_text_comes_back_and_holds_no_reserved_symbol(vocabulary, cased, text):
    for subwords in (vocabulary, cased):
        ids = subwords.encode(text)
        assert subwords.decode(ids) == text
        assert not {*subwords.reserved, subwords.symbols.eos}.intersection(ids)


def test_case_tags_follow_their_subword(cased):
    pieces = [cased.table.pieces[index] for index in cased.encode("Heute ist ES")]
    assert pieces == ["▁heute", "<T>", "▁ist", "▁es", "<U>"]
    assert list(tag_piece("▁iPhone", {"▁iphone", "▁i", "phone"}, list)) == ["▁i", "phone", "<T>"]
    assert cased.decode([cased.symbols.title, *cased.encode("ist")]) == "ist"


@given(st.lists(st.integers(0, 699)))
def test_any_ids_decode_to_one_line(cased, ids):
    assert len(cased.decode(ids).splitlines()) <= 1


def test_a_stored_vocabulary_is_the_same(cased, tmp_path):
    save_vocabulary(cased, tmp_path / "v")
    assert Vocabulary.load(tmp_path / "v").encode("Der Tisch") == cased.encode("Der Tisch")


def test_too_large_a_vocabulary_names_the_largest_that_works(sentences):
    with pytest.raises(UserError, match=r"vocabulary\.size.*at most \d+") as refusal:
        learn_vocabulary(sentences[:200], VocabularySettings(size=32000))
    largest = int(re.findall(r"\d+", str(refusal.value))[-1])
    assert len(learn_vocabulary(sentences[:200], VocabularySettings(size=largest))) == largest

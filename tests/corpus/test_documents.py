from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.corpus.documents import first_sentences, sample, shard, windows, write_documents
from docfuse.corpus.mixing import mix


def corpus(lengths, name="s"):
    return [[(f"{name}{d}.{n}", f"{name}{d}.{n}".upper()) for n in range(size)] for d, size in enumerate(lengths)]


@given(st.lists(st.integers(1, 9), min_size=1, max_size=15), st.integers(1, 20))
def test_shards_hold_whole_documents_in_order_and_are_even(lengths, count):
    documents = corpus(lengths)
    shards = [list(shard(documents, sum(lengths), index, count)) for index in range(count)]
    assert [document for part in shards for document in part] == documents
    assert all(sum(map(len, part)) < sum(lengths) / count + max(lengths) for part in shards)


def test_windows_start_short():
    assert list(windows("abcd", 2)) == ["a", "ab", "abc", "bcd"]


def test_first_sentences_cuts_the_last_document():
    assert list(map(len, first_sentences(corpus([2, 3, 4]), 4))) == [2, 2]


def test_a_sample_is_ordered_repeatable_and_even():
    samples = [sample(range(10), 3, seed) for seed in range(2000)]
    assert samples[0] == sample(range(10), 3, 0)
    assert all(len(set(chosen)) == 3 and chosen == sorted(chosen) for chosen in samples)
    assert all(520 < count < 680 for count in Counter(item for chosen in samples for item in chosen).values())


def test_a_failed_write_keeps_the_old_file(tmp_path):
    def failing():
        yield [("new",)]
        raise RuntimeError

    (path := tmp_path / "corpus.tsv").write_text("old")
    with pytest.raises(RuntimeError):
        write_documents(path, failing())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def mixed(folder, authentic, synthetic, authentic_as, synthetic_as):
    write_documents(folder / "a", authentic)
    write_documents(folder / "s", synthetic)
    documents = list(mix(folder / "a", authentic_as, folder / "s", synthetic_as, seed=1))
    return [[document for document in documents if document[0][0][0] == name] for name in "as"]


def test_pseudo_documents_are_reshuffled_for_each_copy_and_take_the_real_lengths(tmp_path):
    authentic, synthetic = corpus([20], "a"), corpus([4, 6] * 4)
    pseudo, real = mixed(tmp_path, authentic, synthetic, "pseudo-documents", "documents")
    pairs = [segment for document in pseudo for segment in document]
    assert real == synthetic
    assert sorted(pairs[:20]) == sorted(pairs[20:]) == sorted(authentic[0])
    assert authentic[0] != pairs[:20] != pairs[20:]
    assert set(map(len, pseudo)) == {4, 6}


@pytest.mark.parametrize("authentic_as", ["sentences", "documents", "pseudo-documents"])
@pytest.mark.parametrize("sizes", [([3, 4], [5, 5, 6]), ([9, 7], [2, 3])])
def test_either_part_is_oversampled_to_the_other(tmp_path, authentic_as, sizes):
    parts = mixed(tmp_path, corpus(sizes[0], "a"), corpus(sizes[1]), authentic_as, "sentences")
    assert [sum(map(len, part)) for part in parts] == [16, 16]
    assert (max(map(len, parts[0])) == 1) == (authentic_as == "sentences")

from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.corpus.documents import first_sentences, sample, windows, write_documents
from docfuse.corpus.mixing import mix
from docfuse.corpus.shards import Shard
from docfuse.corpus.shuffling import shuffled_lines
from docfuse.testsets.passages import Passage


def corpus(lengths, name="s"):
    return [[(f"{name}{d}.{n}", f"{name}{d}.{n}".upper()) for n in range(size)] for d, size in enumerate(lengths)]


LENGTHS = st.lists(st.integers(1, 9), min_size=1, max_size=15)


@given(LENGTHS, st.integers(1, 20))
def test_a_test_sets_shards_hold_whole_documents_in_order_and_are_even(lengths, count):
    passages = list(map(Passage.of, corpus(lengths)))
    shards = [shard.passages(passages) for shard in Shard.all(count)]
    assert [passage for part in shards for passage in part] == passages
    assert all(sum(len(p.source) for p in part) < sum(lengths) / count + max(lengths) for part in shards)


@given(lengths=LENGTHS, count=st.integers(1, 20), limit=st.none() | st.integers(1, 60))
def test_so_do_a_corpuss(tmp_path_factory, lengths, count, limit):
    documents = corpus(lengths, "ß")
    write_documents(path := tmp_path_factory.getbasetemp() / "corpus.tsv", documents)
    shards = [list(shard.documents(path, limit)) for shard in Shard.all(count)]
    assert [document for part in shards for document in part] == list(first_sentences(documents, limit or 999))
    assert all(sum(map(len, part)) <= 1.3 * sum(lengths) / count + max(lengths) + 2 for part in shards)


@pytest.mark.parametrize("bucket_bytes", [4, 1000])
def test_a_shuffle_is_uniform_in_any_number_of_buckets_and_leaves_no_file(tmp_path, bucket_bytes, monkeypatch):
    monkeypatch.setattr("docfuse.corpus.shuffling._BLOCK_BYTES", 3)
    (path := tmp_path / "lines").write_bytes(b"a\nb\nc\n")
    orders = Counter(tuple(shuffled_lines(path, [seed], tmp_path, bucket_bytes)) for seed in range(600))
    assert set(orders) == set(permutations([b"a\n", b"b\n", b"c\n"]))
    assert all(70 < count < 130 for count in orders.values())
    assert list(tmp_path.iterdir()) == [path]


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
    documents = list(mix(folder / "a", authentic_as, folder / "s", synthetic_as, 1, folder))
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

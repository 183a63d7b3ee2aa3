from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.subwords.learning import VocabularySettings, learn_vocabulary
from docfuse.subwords.packing import Packer
from docfuse.training import binary
from docfuse.training.binary import examples, write_split


@pytest.fixture(scope="module", params=["none", "inline"])
def packer(request, sentences):
    return Packer(learn_vocabulary(sentences, VocabularySettings(size=700, casing=request.param)))


@given(
    parts=st.lists(st.sampled_from(["Die ", "LAMPE", " ist", "alt", " ", ".", "▁", "<sep>", "\u00a0", "İ"]) | st.text())
)
def test_encoding_word_by_word_equals_encoding_the_sentence(packer, parts):
    text = "".join(parts)
    assert np.frombuffer(packer.sentence(text), np.uint16).tolist() == packer.vocabulary.encode(text)


def test_windows_use_the_separator_in_a_tm_and_the_end_symbol_in_an_lm(vocabulary):
    document = [("is", "ist"), ("I", "Ich"), ("the", "die")]
    (a, x), (b, y), (c, z) = ([vocabulary.encode(side) for side in segment] for segment in document)

    def windows(*settings):
        rows = examples([document], Packer(vocabulary), *settings)
        return [[np.frombuffer(side, np.uint16).tolist() for side in row] for row in rows]

    assert windows((0, 1), 1, 99)[2] == [[*b, 4, *c, 2], [*y, 4, *z, 2]]
    assert windows((1,), 2, 99)[2] == [[*x, 2, *y, 2, *z, 2]]
    assert windows((1, 0), 2, 2)[0::2] == [[[*x, 2], [*a, 2]], [[*z, 2], [*c, 2]]]


def stored(stem):
    """Read by the index, as fairseq does."""
    index, data = stem.with_name(f"{stem.name}.idx").read_bytes(), stem.with_name(f"{stem.name}.bin").read_bytes()
    count = int.from_bytes(index[18:26], "little")
    sizes, pointers = np.frombuffer(index, "<i4", count, 26), np.frombuffer(index, "<i8", count, 26 + 4 * count)
    return [tuple(np.frombuffer(data, np.uint16, size, at).tolist()) for size, at in zip(sizes, pointers, strict=True)]


def test_shards_are_aligned_random_parts_of_the_whole(tmp_path, vocabulary, monkeypatch):
    monkeypatch.setattr(binary, "_BLOCK", 128)
    packer, pairs = Packer(vocabulary), [((n,) * (1 + n % 3), (n, 2)) for n in range(900)]
    shards = binary.shard_folders(tmp_path, 3)
    for shard in shards:
        shard.mkdir()
    assert write_split(shards, "train", ([packer.ids(side) for side in pair] for pair in pairs), 2, packer) == 900
    parts = [list(zip(stored(s / "train.src-tgt.src"), stored(s / "train.src-tgt.tgt"), strict=True)) for s in shards]
    assert sorted(pair for part in parts for pair in part) == pairs
    assert all(70 < count < 130 for part in parts for count in Counter(pair[0][0] // 300 for pair in part).values())


@given(lengths=st.lists(st.integers(1, 30), min_size=3, max_size=12), count=st.integers(1, 3))
def test_in_order_each_document_stays_whole_in_one_shard(tmp_path_factory, vocabulary, lengths, count):
    packer, shards = Packer(vocabulary), [tmp_path_factory.mktemp("shard") for _ in range(count)]
    documents = [[((n, place), (place, n, 2)) for place in range(length)] for n, length in enumerate(lengths)]
    packed = ([list(map(packer.ids, pair)) for pair in document] for document in documents)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(binary, "_BLOCK_DOCUMENTS", 5)
        assert binary.write_in_order(shards, "train", packed, packer) == sum(lengths)
    found = []
    for shard in shards:
        places = np.fromfile(binary.places_file(shard, "train"), np.intc).tolist()
        columns = (stored(shard / f"train.src-tgt.{side}") for side in ("src", "tgt"))
        assert places[0] == 0
        for place, *pair in zip(places, *columns, strict=True):
            found += [[]] * (place == 0)
            found[-1].append(tuple(pair))
    assert sorted(found) == documents

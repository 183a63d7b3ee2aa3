import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.corpus.cleaning import Cleaning, clean
from docfuse.corpus.documents import load_documents, write_documents
from docfuse.corpus.moses import apply_moses
from docfuse.errors import UserError
from support import read_corpus

sentence = st.text('ab"ü,=<', min_size=1, max_size=5)
corpora = st.lists(st.lists(st.tuples(sentence, sentence), min_size=1, max_size=4), max_size=5)


def read(name, **files):
    return list(read_corpus(name, files, "utf-8", Counter()))


@given(corpora, st.sampled_from(["\n", "\r\n"]), st.integers(1, 3))
def test_every_way_to_mark_documents_gives_the_same_corpus(tmp_path_factory, documents, end, blanks):
    folder = tmp_path_factory.mktemp("corpus")

    def write(name, text, gap=""):
        lines = ("".join(text(n, segment) + end for segment in d) + gap for n, d in enumerate(documents))
        (folder / name).write_bytes("".join(lines).encode())
        return folder / name

    source, target = (lambda n, segment: segment[0]), (lambda n, segment: segment[1])
    assert read("lines", source=write("a", source, end * blanks), target=write("b", target, end * blanks)) == documents
    docids = write("ids", lambda n, segment: f"doc{n % 2}")
    assert read("lines", source=write("a", source), target=write("b", target), docids=docids) == documents
    assert read("tsv", text=write("t", lambda n, segment: "\t".join(segment), "\t" + end)) == documents
    write_documents(folder / "inside", documents)
    assert read("tsv", text=folder / "inside") == list(load_documents(folder / "inside")) == documents


def test_a_ragged_tsv_is_refused(tmp_path):
    (tmp_path / "t").write_text("a\tb\nc\td\te\n")
    with pytest.raises(UserError, match="line 2: 3 columns"):
        read("tsv", text=tmp_path / "t")


def test_bcontrast_puts_english_first_whoever_speaks(tmp_path):
    turns = [
        {"speaker": "customer", "source": "Tag!", "target": "Hello!"},
        {"speaker": "agent", "source": "Yes?", "target": "Ja?"},
    ]
    (path := tmp_path / "d.json").write_text(json.dumps({"one": turns, "two": turns[:1]}))
    assert read("bcontrast", text=path) == [[("Hello!", "Tag!"), ("Yes?", "Ja?")], [("Hello!", "Tag!")]]
    path.write_text(json.dumps(turns))
    with pytest.raises(UserError, match="not in the bcontrast format"):
        read("bcontrast", text=path)


def test_bcontrast_has_its_published_size(real_data):
    documents = read("bcontrast", text=real_data / "bcontrast" / "train.json")
    assert (len(documents), sum(map(len, documents))) == (550, 13845)


def test_cleaning_counts_what_it_drops():
    documents = [[("a", ""), ("a b", "c"), ("a", "w " * 10)], [("w " * 21, "w " * 21)]]
    counts = Counter()
    assert list(clean(documents, Cleaning(max_words=20), counts)) == [[("a b", "c")]]
    assert counts == {
        f"sentences dropped for {why}": 1 for why in ("an empty side", "unequal lengths", "too many words")
    }


UNSPACED = {
    "zh-CN": "我们昨天在城里买了一辆新车因为旧的那辆已经坏了。",
    "zh": "我们 昨天 在 城里 买 了 一 辆 新 车 因为 旧 的 那 辆 已经 坏 了 。",
    "jpn": "古い車が壊れてしまったので、私たちは昨日町で新しい車を買いました。",
    "th": "เมื่อวานนี้เราซื้อรถคันใหม่ในเมือง เพราะรถคันเก่าเสียแล้วเมื่อสัปดาห์ก่อน",
}


@pytest.mark.parametrize("language", UNSPACED)
@pytest.mark.parametrize("step", [1, -1])
def test_cleaning_estimates_the_words_of_a_language_without_spaces(language, step):
    english, other = "Yesterday we bought a new car in town, because the old one had broken down.", UNSPACED[language]
    pairs = [pair[::step] for pair in [(english, other), ("Yes.", other), (english, other[:2]), (english, "")]]
    assert list(clean([pairs], Cleaning(), Counter(), ("en", language)[::step])) == [pairs[:1]]
    assert list(clean([pairs], Cleaning(), Counter(), ("en", "de"))) == list(clean([pairs], Cleaning(), Counter()))


def test_moses_detokenises_and_normalises():
    assert list(apply_moses([[("Ecco l' Europa , oggi .",)]], ["it"], True, False)) == [[("Ecco l'Europa, oggi.",)]]
    assert list(apply_moses([[("„Ja“ … gut",)]], ["de"], False, True)) == [[('"Ja" ... gut',)]]

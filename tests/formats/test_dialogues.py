from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.errors import UserError
from support import read_corpus

WORDS = st.text("abcäß", min_size=1, max_size=5)
DIALOGUES = st.lists(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=4), min_size=1, max_size=4)


def read(folder, name, repairs=None, **texts):
    for role, text in texts.items():
        (folder / role).write_bytes(text.encode())
    return list(
        read_corpus(name, {role: folder / role for role in texts}, "utf-8", Counter() if repairs is None else repairs)
    )


@given(DIALOGUES, st.sampled_from(["\n", "\r\n"]))
def test_both_formats_give_back_the_dialogues(tmp_path_factory, dialogues, end):
    folder, pairs = tmp_path_factory.mktemp("dialogues"), [pair for dialogue in dialogues for pair in dialogue]
    numbers = iter(range(len(pairs)))
    index = "".join(f"{[next(numbers) for _ in dialogue]}{end}" for dialogue in dialogues)
    source, target = ("".join(pair[side] + end for pair in pairs) for side in (0, 1))
    assert read(folder, "msctd", source=source, target=target, docids=index + end) == dialogues
    source, target = (
        "".join("".join(pair[side] + mark for pair in dialogue) + f"\t1\t3 4{end}" for dialogue in dialogues)
        for side, mark in enumerate((" __eou__ ", "__eou__"))
    )
    assert read(folder, "xdailydialog", source=source, target=target) == dialogues


@pytest.mark.parametrize("index", ["[0, 2]", "[-1]", "0", "[0,", "[true]"])
def test_an_index_that_names_no_line_is_refused(tmp_path, index):
    with pytest.raises(UserError, match="docids, line 2"):
        read(tmp_path, "msctd", source="a\nb\n", target="x\ny\n", docids=f"[0]\n{index}\n")


def test_a_dialogue_whose_sides_are_out_of_step_is_left_out_and_counted(tmp_path):
    texts, repairs = {"source": "a __eou__ b __eou__\nc __eou__\n", "target": "x__eou__\ny__eou__\n"}, Counter()
    assert read(tmp_path, "xdailydialog", repairs, **texts) == [[("c", "y")]] and list(repairs.values()) == [1]
    with pytest.raises(UserError, match="line 1: no utterance"):
        read(tmp_path, "xdailydialog", source="plain\n", target="text\n")


def test_the_real_files_have_their_published_sizes(real_data):
    names = {"source": "english", "target": "german", "docids": "image_index"}
    files = {role: real_data / f"msctd/{name}_dev.txt" for role, name in names.items()}
    dialogues = list(read_corpus("msctd", files, "utf-8", Counter()))
    assert (len(dialogues), sum(map(len, dialogues))) == (504, 5063)

import html
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.errors import UserError
from docfuse.formats import srt, webvtt
from docfuse.formats.plumbing.subtitles import MOST_CUES
from docfuse.formats.segments import Point, Span
from support import read_corpus
from translators import SEEDS, Files, Hostile, identity, phrases


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    return Files(srt, tmp_path_factory.mktemp("srt"))


@pytest.fixture(scope="module")
def tracks(tmp_path_factory):
    return Files(webvtt, tmp_path_factory.mktemp("vtt"))


def timing(number, pause=0):
    start = number * (2 + pause)
    return f"00:{start // 60:02}:{start % 60:02},000 --> 00:{start // 60:02}:{start % 60 + 1:02},900"


def film(*texts, pause=0):
    return "".join(f"{n + 1}\n{timing(n, pause)}\n{text}\n\n" for n, text in enumerate(texts))


def track(*texts):
    return "WEBVTT\n\n" + re.sub(r"(?<=:\d\d),", ".", film(*texts))


def breaks(content):
    return [inline for inline in content if isinstance(inline, Point)]


@pytest.mark.parametrize(
    ("cues", "segments"),
    [
        (["We wanted to", "buy the old house."], ["We wanted to buy the old house."]),
        (["We wanted to...", "...buy the house."], ["We wanted to buy the house."]),
        (["We went to", "Paris."], ["We went to Paris."]),
        (["WE WANTED TO", "BUY IT."], ["WE WANTED TO BUY IT."]),
        (["If it rains,", "I stay."], ["If it rains, I stay."]),
        (["I saw Mrs.", "Green."], ["I saw Mrs. Green."]),
        (["It rains.", "we stay."], None),
        (["Thank you", "How are you?"], None),
        (["I thought...", "Never mind."], None),
        (["We wanted to", "- buy it?"], ["We wanted to", "buy it?"]),
        (["<i>We wanted to</i>", "buy it."], ["We wanted to", "buy it."]),
        (["♪ la la ♪", "♪ la di da ♪"], ["la la", "la di da"]),
        (["MARY: Where is the car?\nJOHN: In the garage."], ["Where is the car?", "In the garage."]),
        (["Mary: Where?\nJohn: Here.", "Listen: go."], ["Where?", "Here.", "Listen: go."]),
        (["- Hello. - Go away."], ["Hello.", "Go away."]),
        (["[door slams]\nWho is there?", "(sighs) Me."], ["door slams", "Who is there?", "sighs", "Me."]),
        (["The house (the old one) fell."], None),
        (["The house is old\\Nand very cold."], ["The house is old and very cold."]),
    ],
)
def test_segments_follow_the_sentences_and_speakers(films, cues, segments):
    assert films.texts(film(*cues)) == (segments or cues)
    assert films.translate(film(*cues), identity) == film(*cues)


def test_a_sentence_is_not_joined_over_a_long_pause_or_without_end(films):
    assert len(films.texts(film("We wanted to", "buy it.", pause=3))) == 2
    assert len(films.texts(film(*["la la la"] * 3 * MOST_CUES))) == 3


def test_what_stands_around_the_words_stays(films):
    cues = ["{\\an8}<i>- MARY: We wanted to...</i>", "<i>...buy the</i>\n<i>house.</i>", "♪ ♪", "It is old\\Nand cold."]
    expected = [
        "{\\an8}<i>- MARY: WE WANTED TO...</i>",
        "<i>...BUY THE</i>\n<i>HOUSE.</i>",
        "♪ ♪",
        "IT IS OLD\\NAND COLD.",
    ]
    assert films.translate(film(*cues)) == film(*expected)


def test_a_span_that_comes_back_over_two_cues_is_closed_and_reopened(films):
    def translate(content):
        (bold,) = (inline for inline in content if isinstance(inline, Span))
        assert bold.content == ["car"]
        return ["Wir kauften ein ", Span(bold.markup, ["neues", *breaks(content), "Auto"]), "."]

    output = films.translate(film("We bought a", "new <b>car</b> here."), translate)
    assert output == film("Wir kauften ein <b>neues</b>", "<b>Auto</b>.")


@pytest.mark.parametrize(
    ("translation", "cues"),
    [("Eins zwei drei vier", ["Eins zwei", "drei\nvier"]), ("Eins zwei", ["Eins", "zwei"]), ("Ja", ["Ja", "Ja"])],
)
def test_no_cue_or_line_comes_back_empty(films, translation, cues):
    output = films.translate(film("We wanted to", "buy\nit."), lambda content: [translation, *breaks(content)])
    assert output == film(*cues)


def test_a_number_as_the_last_line_is_text(films):
    text = f"{timing(0)}\nThe year was\n1984\n\n{timing(1)}\n1985\n\n{timing(2)}\nGood.\n\n"
    assert films.translate(text, identity) == text
    assert films.texts(text)[0] == "The year was 1984"
    films.path.write_text(text)
    (document,) = read_corpus("srt", {"target": films.path}, "utf-8", Counter())
    assert document == [("The year was 1984",), ("1985",), ("Good.",)]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\r") + "\n",
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("900\n", "900 "),
        lambda text: "\ufeff" + text.strip(),
    ],
)
def test_an_odd_file_reads_as_a_clean_one(films, change):
    assert films.translate(change(film("One.", "Two."))) == film("ONE.", "TWO.")


def test_timings_are_kept_as_written_or_refused_by_line(films):
    text = "007\n0:0:1,5 ---> 0:0:2 X1:10\none.\n\n00:00:03,000 -> 00:00:04,000\ntwo.\n\n"
    assert films.translate(text) == text.upper()
    for faulty in ("00:03,000 -> 00:04,000", "00:00:03,000 – 00:00:04,000", "00:00:03,000 --> soon"):
        with pytest.raises(UserError, match="line 6: a timing must read"):
            films.parse(f"{film('One.')}2\n{faulty}\nTwo.\n")


def test_webvtt_keeps_all_but_the_text(tracks):
    text = (
        "WEBVTT - a title\nLanguage: {}\n\nSTYLE\n::cue(b) {{ color: red }}\n\nREGION\nid:top\n\nNOTE some\nwords\n\n"
        "intro\n00:01.000 --> 00:02.000 line:0 align:start\n"
        "<v.loud Mary Ann>{} &amp; <c.red>{}</c> &lt;3\n<v Tom>{}</v>\n\n"
        "1:00:05.000 --> 1:00:06.000\n{} <1:00:05.500><ruby>{}<rt>reading</rt></ruby>.\n"
    )
    words = ["you", "me", "No.", "Say", "this"]
    assert tracks.texts(text.format("en", *words)) == ["you & me <3", "No.", "Say this."]
    assert tracks.translate(text.format("en", *words)) == text.format("de", *map(str.upper, words))


@pytest.mark.parametrize(
    ("text", "message"),
    [(film("One."), "line 1: .* must start with WEBVTT"), ("WEBVTT\n\n00:01.000 -> 00:02.000\nOne.", "line 3: a cue")],
)
def test_faulty_webvtt_is_refused(tracks, text, message):
    with pytest.raises(UserError, match=message):
        tracks.parse(text)


MARKED = phrases() | st.builds("<{0}>{1}</{0}>".format, st.sampled_from("ibu"), phrases())
LINE = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "- "]),
    st.lists(MARKED, min_size=1, max_size=3).map(" ".join),
    st.sampled_from(["", "", ".", ","]),
)
CUES = st.lists(st.lists(LINE, min_size=1, max_size=3).map("\n".join), min_size=1, max_size=5)


@pytest.mark.parametrize("kind", ["srt", "vtt"])
@given(cues=CUES, seed=SEEDS)
def test_any_film_keeps_its_cues_and_takes_any_text(films, tracks, kind, cues, seed):
    files, text = (films, film(*cues)) if kind == "srt" else (tracks, track(*cues))
    assert files.translate(text, identity) == text
    output = files.translate(text, translator := Hostile(seed))
    blocks = [block.split("\n") for block in output.removeprefix("WEBVTT\n\n").split("\n\n")[:-1]]
    assert [block[1] for block in blocks] == re.findall(".* --> .*", text) == re.findall(".*-->.*", output)
    shown = []
    for block in blocks:
        cue, opened = "\n".join(block[2:]), []
        for end, name in re.findall(r"<(/?)([ibu])>", cue):
            if end:
                assert opened.pop() == name
            else:
                opened.append(name)
        assert not opened
        assert kind == "vtt" or not re.search(r"\{\\|\\N", cue)
        shown.append(re.sub("</?[ibu]>", "", cue))
        assert shown[-1].strip() not in ("", "-") or "-" in " ".join(translator.texts).split()
    seen = html.unescape(" ".join(shown)) if kind == "vtt" else " ".join(shown).replace("\u2060", "")
    assert re.sub(r"[\s-]", "", seen) == re.sub(r"[\s-]", "", "".join(translator.texts))

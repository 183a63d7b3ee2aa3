"""The paper's sources: each reader against its layout, and against genuine excerpts."""

import gzip
import json
import tracemalloc
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import layouts
from docfuse import formats
from docfuse.errors import UserError
from docfuse.formats import read_named
from docfuse.formats.plumbing import limits
from docfuse.sources.records import EvaluationSource, Source
from docfuse.sources.testsets import read_passages
from docfuse.testsets.exclusion import Exclusion
from docfuse.testsets.passages import Passage
from packing import tgz, zipped

WORDS = st.sampled_from(["Tür", "R&D", '"so"', "a<b", "it's", "&amp;", "50%", "<3"])
SENTENCES = st.lists(WORDS, min_size=1, max_size=4).map(" ".join)
DOCUMENTS = st.lists(st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=4), min_size=1, max_size=4)


def two_sides(write):
    return lambda documents: {"source": write(documents, 0), "target": write(documents, 1)}


def moses(documents):
    files = layouts.moses({f"2001/{n}/7": document for n, document in enumerate(documents)})
    return dict(zip(("source", "target", "docids"), files.values(), strict=True))


WRITERS = {
    "news-commentary": lambda documents: {"text": layouts.news_commentary(documents)},
    "wmt-sgml": two_sides(layouts.sgml),
    "wmt-xml": lambda documents: {"text": layouts.wmt_xml(documents)},
    "iwslt-tags": two_sides(layouts.train_tags),
    "iwslt-xml": two_sides(layouts.iwslt_xml),
    "opus-moses": moses,
    "paracrawl": lambda documents: {"text": layouts.paracrawl(documents)},
    "newscrawl": lambda documents: {"target": layouts.newscrawl(documents)},
}


def saved(folder, contents):
    for role, content in contents.items():
        (folder / role).write_bytes(content.encode() if isinstance(content, str) else content)
    return {role: folder / role for role in contents}


def read(name, files, repairs=None, languages=("en", "de"), **members):
    reading = Source(format=name, files=files, members=members).reading(
        Counter() if repairs is None else repairs, languages
    )
    return [document for _, document in read_named(name, reading)]


@pytest.mark.parametrize("name", WRITERS)
@given(documents=DOCUMENTS)
def test_documents_come_back_from_each_layout(tmp_path_factory, name, documents):
    expected = {
        "paracrawl": [[pair] for document in documents for pair in document],
        "newscrawl": [[pair[1:] for pair in document] for document in documents],
    }
    folder = tmp_path_factory.getbasetemp()
    assert read(name, saved(folder, WRITERS[name](documents))) == expected.get(name, documents)


@pytest.mark.parametrize("container", ["a.zip", "a.tgz", "nested.tgz", "folder"])
def test_members_are_read_from_any_container(tmp_path, container):
    documents = [[("Eins & zwei",), ("Drei",)], [("Vier",)]]
    members = {f"raw/de/2001/{n}/1.xml": layouts.opus_xml(document) for n, document in enumerate(documents)}
    members |= {"raw/de/2001/2/1.xml": "<document><s>cut", "raw/de/2001/2/._1.xml": "\0", "README": "no XML"}
    packed = {"a.zip": zipped(members), "a.tgz": tgz(members), "nested.tgz": tgz({"x/inner.tgz": tgz(members)})}
    for name, content in ({container: packed[container]} if container in packed else {}).items():
        (tmp_path / name).write_bytes(content)
    for name, content in members.items():
        (tmp_path / "folder" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "folder" / name).write_text(content)
    repairs = Counter()
    assert read("opus-xml", {"target": tmp_path / container}, repairs, target="de/*/*/*.xml") == documents
    assert repairs == {"malformed XML files dropped": 1}


@pytest.mark.parametrize("pack", [tgz, zipped])
@pytest.mark.parametrize(
    ("members", "cut", "message"),
    [
        ({"test/renamed.de": "Text\n"}, None, "holds no x.de; .* `path`"),
        ({"../x.de": "Text\n"}, None, "holds no x.de"),
        ({"a/x.de": "Text\n", "b/x.de": "Text\n"}, None, "both .*a/x.de and .*b/x.de"),
        ({"x.de": "".join(f"{n}\n" for n in range(9999))}, 2000, "damaged or cut off"),
    ],
    ids=["renamed", "outside", "twice", "cut"],
)
def test_a_rotten_archive_is_named_and_nothing_is_written(tmp_path, pack, members, cut, message):
    (archive := tmp_path / "deep" / ("a.tgz" if pack is tgz else "a.zip")).parent.mkdir()
    archive.write_bytes(pack(members)[:cut])
    with pytest.raises(UserError, match=message) as refusal:
        read("lines", {"target": archive}, target="x.de")
    assert str(archive) in str(refusal.value)
    assert set(tmp_path.rglob("*")) == {archive.parent, archive}


def test_news_commentary_keeps_its_documents_across_bad_rows(tmp_path):
    text = "Eins\tOne\n\tAlone\nToo\tmany\tcolumns\nZw\rei\tTw\u2028o\n".encode() + b"\xff\tBad\n\t\nDrei\tThree\n"
    repairs = Counter()
    documents = read("news-commentary", saved(tmp_path, {"text": text}), repairs)
    assert documents == [[("One", "Eins"), ("Alone", ""), ("Tw o", "Zw ei")], [("Three", "Drei")]]
    assert repairs["malformed lines dropped"] == repairs["lines dropped that are not utf-8 text"] == 1
    assert read("news-commentary", {"text": tmp_path / "text"}, languages=("de", "en"))[1] == [("Drei", "Three")]


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("newscrawl", {"target": "A shuffled sentence.\nAnother.\n"}, "most lines are not"),
        ("wmt-sgml", {"source": "plain\n", "target": "text\n"}, "has no <doc"),
        (
            "wmt-sgml",
            {"source": layouts.sgml([["ab"]], 0), "target": layouts.sgml([["ab"] * 2], 1)},
            "1 and 2 segments",
        ),
        ("wmt-sgml", {"source": layouts.sgml([["ab"]], 0), "target": layouts.sgml([["ab"]] * 2, 1)}, "only the second"),
        (
            "iwslt-tags",
            {"source": layouts.train_tags([["ab"]], 0), "target": layouts.train_tags([["ab"] * 2], 1)},
            "a talk",
        ),
        ("wmt-xml", {"text": "<dataset><doc>"}, "not well-formed"),
        ("wmt-xml", {"text": layouts.wmt_xml([["ab"]]).replace('"de"', '"fr"')}, "it has: cs, fr"),
        ("opus-moses", {"source": "a\n", "target": "b\n", "docids": "1\n"}, "line 1: expected two paths"),
    ],
)
def test_a_file_in_another_layout_or_out_of_step_is_refused(tmp_path, name, contents, message):
    with pytest.raises(UserError, match=message):
        read(name, saved(tmp_path, contents))


def test_the_reference_may_list_its_documents_in_another_order(tmp_path):
    first, second = [("a", "x")], [("b", "y"), ("c", "z")]
    target = layouts.sgml([second], 1, first_id=2) + layouts.sgml([first], 1)
    assert read("iwslt-xml", saved(tmp_path, {"source": layouts.sgml([first, second], 0), "target": target})) == [
        first,
        second,
    ]


def test_europarls_paragraphs_are_split_and_its_markup_dropped(tmp_path):
    text = '<CHAPTER ID=1>\nRipresa\n<SPEAKER ID=1 NAME="Presidente">\n'
    text += "Grazie. Ha parlato il Dott. Verdi? «Sì», alle 9.30 circa.\n<P>\n\nFine.\n"
    (tmp_path / "e.tgz").write_bytes(
        tgz({"txt/de/ep-1.txt": "Nein.\n", "txt/it/ep-1.txt": text, "txt/it/ep-2.txt": "<P>\nAltro.\n"})
    )
    documents = read("europarl", {"target": tmp_path / "e.tgz"}, languages=("en", "it"), target="it/*.txt")
    first = ["Ripresa", "Grazie.", "Ha parlato il Dott. Verdi?", "«Sì», alle 9.30 circa.", "Fine."]
    assert documents == [[(sentence,) for sentence in first], [("Altro.",)]]


def test_text_without_boundaries_is_read_in_constant_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SENTENCES", 100)
    (tmp_path / "text.gz").write_bytes(gzip.compress(b"A sentence of some forty characters here.\n" * 50_000))
    source = Source(files={"target": tmp_path / "text.gz"})
    next(read_named("lines", source.reading(Counter())))  # so that what a first reading imports is not counted
    reading = source.reading(Counter())
    tracemalloc.start()
    sentences = sum(len(document) for _, document in read_named("lines", reading))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sentences == 50_000 and peak < 1e6 and reading.repairs[formats.CUTS] == 499


def test_the_genuine_excerpts(real_data, docfuse):
    def size(*arguments):
        status, _, counts = docfuse("read", *arguments)
        return counts.split("\n")[0] if status == 0 else counts

    sgml, opus = real_data / "formats/wmt-sgml", real_data / "formats/opus-opensubtitles-moses/OpenSubtitles.bs-eo"
    source = sgml / "newstest2019-ende-src.en.sgm"
    expected = f"{source.read_text().count('<seg ')} sentences in {source.read_text().count('<doc ')} documents"
    assert {size(source, other) for other in sgml.iterdir()} == {expected}
    xml = real_data / "formats/wmt-xml/sample-src-ref.xml"
    assert size(xml, "--languages", "en", "ha") == f"{xml.read_text().count('<seg ') // 2} sentences in 3 documents"
    assert (
        size(f"{opus}.bs", f"{opus}.eo", "--docids", f"{opus}.ids", "--format", "opus-moses")
        == "5 sentences in 1 documents"
    )
    talks = real_data / "iwslt17"
    patterns = [f"*2010.en-it.{language}.xml" for language in ("en", "it")]
    assert (
        size(talks, talks, "--format", "iwslt-xml", "--members", *patterns) == f"{929 + 1566} sentences in 19 documents"
    )
    _, output, _ = docfuse("read", real_data / "formats/iwslt17-train-tags/train.tags.en-it.en")
    assert output.startswith("1\tThank you so much, Chris.") and "<" not in output


FILMS = {
    "1995/10/1": [(f"Line {n} of it.", f"Zeile {n} von ihm.") for n in range(1, 6)],
    "1995/20/5": [("It is red.", "Sie ist rot.")],
    "1996/30/6": [("Third.", "Dritter.")],
}


def item(document, line, source, reference):
    errors = [{"contrastive": "Es."}, {"contrastive": "Er."}]
    return {
        "document id": document,
        "segment id": line,
        "src segment": source,
        "ref segment": reference,
        "errors": errors,
    }


def subtitle_set(folder, items=None, **settings):
    files = saved(folder, dict(zip(("source", "target", "docids"), layouts.moses(FILMS).values(), strict=True)))
    files |= saved(folder, {"items": json.dumps(items)} if items else {})
    return read_passages(
        EvaluationSource(format="contrapro" if items else "opus-moses", files=files, **settings), Counter()
    )


def test_contrapro_takes_its_context_from_the_lines_before_in_the_same_film(tmp_path):
    items = [
        item("1995_10_1.de", 4, "Line 4 of it .", "Zeile 4 von ihm ."),
        item("1995_20_5.de", 1, *FILMS["1995/20/5"][0]),
    ]
    inside, first = subtitle_set(tmp_path, items)
    assert inside.source_context == ["Line 2 of it.", "Line 3 of it."] and inside.wrong == ["Es.", "Er."]
    assert inside.reference_context == ["Zeile 2 von ihm.", "Zeile 3 von ihm."]
    assert first.reference_context == [] and first.origin == "1995_20_5.de"


@pytest.mark.parametrize(("document", "line"), [("1995_10_1.de", 3), ("1995_10_1.de", 9), ("1995_10_2.de", 4)])
def test_contrapro_on_another_edition_is_refused(tmp_path, document, line):
    with pytest.raises(UserError, match=f"line {line} of {document}"):
        subtitle_set(tmp_path, [item(document, line, *FILMS["1995/10/1"][3])])


def test_films_are_chosen_by_id_or_by_rank_in_their_year(tmp_path):
    assert [p.origin for p in subtitle_set(tmp_path, documents=["1996/30/6", "1995/2"])] == ["1995/20/5", "1996/30/6"]
    with pytest.raises(UserError, match="has no document 1996/2"):
        subtitle_set(tmp_path, documents=["1996/1", "1996/2"])


def test_test_text_is_cut_out_of_its_document_and_a_test_film_goes_whole():
    challenge = Passage(["It is very old."], ["Sie ist sehr alt."], ["Yes."], ["Ja."], wrong=["Er."], origin="1_2_3.de")
    exclusion, counts = Exclusion([challenge, Passage(["No."], ["Nein."], origin="1995/10/1")]), Counter()
    documents = [
        ("1/2/3", [("Ja.",), ("- sie ist sehr alt !",), ("Nein.",)]),
        ("1995/10/2", [("Anders.",), ("Untertitelt.",)]),
        (None, [("It is very old.", "Uralt."), ("Yes.", "Ja.")]),
    ]
    assert list(exclusion.apply(documents, counts)) == [[("Ja.",)], [("Nein.",)], [("Yes.", "Ja.")]]
    assert counts == {"sentences removed as test text": 2, "sentences removed with a test film": 2}


def test_test_text_without_spaces_is_cut_out_too_unless_it_is_a_stock_phrase():
    exclusion = Exclusion([Passage(["", ""], ["我们昨天买了一辆新车。", "我不知道。"])])
    documents = [(None, [("我们 昨天 买 了 一 辆 新车",), ("我不知道。",)])]
    assert list(exclusion.apply(documents, Counter())) == [[("我不知道。",)]]

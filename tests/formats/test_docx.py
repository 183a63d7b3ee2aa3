import io
import zipfile
from collections import Counter
from functools import cache

import docx as python_docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from docfuse.errors import UserError
from docfuse.formats import docx
from docfuse.formats.segments import Atom, Span
from translators import SEEDS, Files, Hostile, identity, phrases

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
KINDS = "application/vnd.openxmlformats-officedocument.wordprocessingml"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return Files(docx, tmp_path_factory.mktemp("docx"))


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(contents):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return stream.getvalue()


def package(body, **notes):
    parts = {"document": f'<w:document xmlns:w="{W}"><w:body>{body}</w:body></w:document>'}
    parts |= {name: f'<w:{name} xmlns:w="{W}">{inside}</w:{name}>' for name, inside in notes.items()}
    kinds = {name: "document.main" if name == "document" else name for name in parts}
    types = "".join(f'<Override PartName="/word/{x}.xml" ContentType="{KINDS}.{kinds[x]}+xml"/>' for x in sorted(parts))
    return packed({"[Content_Types].xml": f"<Types>{types}</Types>"} | {f"word/{x}.xml": parts[x] for x in parts})


def run(text, properties="", attributes=""):
    inside = text if text.startswith("<") else f'<w:t xml:space="preserve">{text}</w:t>'
    return f"<w:r{attributes}><w:rPr>{properties}</w:rPr>{inside}</w:r>"


def paragraph(*parts):
    return f"<w:p>{''.join(parts)}</w:p>"


def field(instruction, result):
    begin, separate, end = (run(f'<w:fldChar w:fldCharType="{kind}"/>') for kind in ("begin", "separate", "end"))
    return begin + run(f"<w:instrText>{instruction}</w:instrText>") + separate + run(result) + end


def tree(data, name="document"):
    return etree.XML(members(data)[f"word/{name}.xml"])


def shown(element):
    return "".join(each.text or "" for each in element.iter(f"{{{W}}}t"))


def test_python_docx_reads_the_translation_of_its_own_document(files):
    document = python_docx.Document()
    document.add_heading("A title")
    text = document.add_paragraph("One ")
    text.add_run("two").bold = True
    text.add_run(" three\tfour\nfive")
    document.add_comment(text.runs[1], "A remark")
    document.add_table(1, 1).cell(0, 0).text = "A cell"
    document.sections[0].header.paragraphs[0].text = "Above"
    document.sections[0].footer.paragraphs[0].text = "Below"
    output = files.translate(source := saved(document))
    result = python_docx.Document(io.BytesIO(output))
    assert [(each.text, each.style.name) for each in result.paragraphs] == [
        ("A TITLE", "Heading 1"),
        ("ONE TWO THREE\tFOUR\nFIVE", "Normal"),
    ]
    assert [each.text for each in result.paragraphs[1].runs if each.bold] == ["TWO"]
    section, (comment,) = result.sections[0], result.comments
    others = [result.tables[0].cell(0, 0), comment, section.header.paragraphs[0], section.footer.paragraphs[0]]
    assert [each.text for each in others] == ["A CELL", "A REMARK", "ABOVE", "BELOW"]
    before, after = members(source), members(output)
    changed = [name for name in before if before[name] != after[name]]
    assert list(before) == list(after) and len(changed) == 4 and files.translate(source) == output
    stamps = [[x.date_time for x in zipfile.ZipFile(io.BytesIO(data)).infolist()] for data in (source, output)]
    assert stamps[0] == stamps[1]


def test_runs_are_joined_and_other_formatting_is_a_span(files):
    italic = "<w:i/>"
    parts = [run("The ho", italic, ' w:rsidR="1"'), '<w:proofErr w:type="spellStart"/>']
    parts += [run("use is ", italic + '<w:lang w:val="en-GB"/><w:noProof/>'), run("old")]
    source = package(paragraph(*parts))
    (segment,) = files.parse(source).segments
    assert segment.content[0] == "The house is " and segment.content[1].content == ["old"]
    runs = tree(files.translate(source)).findall(".//{*}r")
    assert [(shown(x), x.find(".//{*}i") is not None) for x in runs] == [("THE HOUSE IS ", True), ("OLD", False)]
    assert {x.find(".//{*}lang").get(f"{{{W}}}val") for x in runs} == {"de-DE"}


def test_links_are_spans_and_computed_text_is_not_translated(files):
    link = f'<w:hyperlink w:anchor="a">{run("this")}</w:hyperlink>'
    code = run("ls", '<w:rStyle w:val="VerbatimChar"/>')
    source = package(paragraph(run("See "), link, field("HYPERLINK x", "that"), field("REF a", "Table"), code))
    (segment,) = files.parse(source).segments
    assert list(map(type, segment.content)) == [str, Span, Span, Atom, Atom]
    output = tree(files.translate(source))
    assert output.xpath("string()") == "SEE THISHYPERLINK xTHATREF aTablels"
    assert shown(output.find(".//{*}hyperlink")) == "THIS"


def test_notes_text_boxes_and_insertions_are_translated_and_deletions_are_not(files):
    box = run(f"<w:pict><w:txbxContent>{paragraph(run('boxed'))}</w:txbxContent></w:pict>")
    changes = f'<w:ins w:id="1">{run("new")}</w:ins><w:del w:id="2">{run("<w:delText>old</w:delText>")}</w:del>'
    note = paragraph(run("<w:footnoteRef/>"), run(" a note"))
    source = package(paragraph(run("Text "), changes) + paragraph(box), footnotes=note, endnotes=note)
    assert [x.starts_document for x in files.parse(source).segments] == [False, False, True, True]
    output = files.translate(source)
    assert tree(output).xpath("string()") == "TEXT NEWoldBOXED" and shown(tree(output).find(".//{*}ins")) == "NEW"
    assert shown(tree(output, "footnotes")) == shown(tree(output, "endnotes")) == " A NOTE"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"\xd0\xcf\x11\xe0", "is not DOCX, or it needs a password"),
        (lambda: package("")[:-30], "damaged or cut off"),
        (lambda: packed({"a.txt": "a"}), "no Word document"),
        (lambda: packed({"a": bytes(21_000_000)}), "unpacks to over 200 times its size"),
        (lambda: package("\n<w:p>"), "word/document.xml in .*, line 2: this is not well-formed"),
        (lambda: package("<w:sdt>" * 200), "nested more than 100 deep"),
    ],
)
def test_a_faulty_file_is_refused(files, make, message):
    with pytest.raises(UserError, match=message):
        files.parse(make())


RUNS = st.builds(run, phrases().map(" {} ".format), st.sampled_from(["", "", "<w:b/>", "<w:i/>"]))
MARKS = [run("<w:tab/>"), run("<w:br/>"), run("<w:drawing/>"), '<w:bookmarkStart w:id="0"/>', field("PAGE", "7")]
PARTS = RUNS | RUNS.map("<w:hyperlink>{}</w:hyperlink>".format) | st.sampled_from(MARKS)
BODIES = st.lists(st.lists(PARTS, max_size=6).map(lambda parts: paragraph(run("x"), *parts)), min_size=1, max_size=3)


@cache
def blank():
    """python-docx's own package, without its large list of styles."""
    contents = members(saved(python_docx.Document()))
    return contents | {name: f'<w:styles xmlns:w="{W}"/>' for name in contents if name.startswith("word/styles")}


def marks(element):
    return Counter(
        each.tag for each in element.iter() if etree.QName(each).localname not in ("r", "t", "rPr", "lang", "b", "i")
    )


@settings(max_examples=40)
@given(BODIES, SEEDS)
def test_any_document_keeps_its_marks_and_takes_any_text(files, body, seed):
    source = packed(blank() | {"word/document.xml": members(package("".join(body)))["word/document.xml"]})
    assert etree.tostring(tree(files.translate(source, identity))) == etree.tostring(tree(source))
    output = files.translate(source, translator := Hostile(seed))
    assert marks(tree(output)) == marks(tree(source))
    texts = [each.text for each in python_docx.Document(io.BytesIO(output)).paragraphs]
    assert ["".join(text.split()) for text in texts] == [text.replace(" ", "") for text in translator.texts]

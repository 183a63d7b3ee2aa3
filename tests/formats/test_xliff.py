from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from docfuse.errors import UserError
from docfuse.formats import xliff
from docfuse.formats.segments import Span, plain_text
from translators import SEEDS, Files, Hostile, identity, phrases

NEW = '<target state="needs-review-translation" state-qualifier="mt-suggestion">'


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return Files(xliff, tmp_path_factory.mktemp("xliff"))


def first(*bodies, language=' target-language="de-DE"'):
    inside = "".join(f'<file source-language="en"{language}><body>{body}</body></file>\n' for body in bodies)
    root = '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">'
    return f'<?xml version="1.0"?>\n{root}\n{inside}</xliff>\n'


def second(body, language=' trgLang="de"'):
    root = f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"{language}>'
    return f'{root}<file id="f">{body}</file></xliff>\n'


def unit(source, more="", attributes=""):
    return f"<trans-unit id='u'{attributes}>\n  <source>{source}</source>{more}\n</trans-unit>"


def segment(source, more="", attributes=""):
    return f"<unit id='u'><segment{attributes}><source>{source}</source>{more}</segment></unit>"


@pytest.mark.parametrize(
    "target",
    ["", "\n  <target/>", "\n  <target state='new'> </target>", '\n  <target state="needs-translation">Go</target>'],
)
def test_a_missing_empty_or_copied_target_is_translated_and_marked(files, target):
    note = "\n  <note>Hi</note><alt-trans><source>Go</source><target>Los</target></alt-trans>"
    assert files.translate(first(unit("Go", target + note), language="")) == first(
        unit("Go", f"\n  {NEW}GO</target>{note}"), language=' target-language="de"'
    )


def test_version_2_marks_the_segment(files):
    marked = ' state="translated" subState="docfuse:machine-translated"'
    for more, attributes in (("", ""), ("<target>Go</target>", ' state="initial"')):
        output = files.translate(second(segment("Go", more, attributes), language=""))
        assert output == second(segment("Go", "<target>GO</target>", marked))


def test_translations_and_protected_units_are_kept(files):
    protected = f'<group translate="no">{unit("No")}</group>{unit("No", "", " translate=" + repr("no"))}'
    text = first(
        unit("The <ph>b</ph>lamp", "<target>Die Lampe</target>") + protected, unit("OK", "<target>OK</target>")
    )
    assert files.translate(text) == text
    found = [(plain_text(x.content), plain_text(x.translation), x.starts_document) for x in files.parse(text).segments]
    assert found == [("The lamp", "Die Lampe", False), ("OK", "OK", True)]


@pytest.mark.parametrize(
    ("frame", "source"),
    [
        (unit, '«a »<g id="1">«b»</g><x id="2"/><bx id="3"/>«c»<ex id="3"/><it id="4" pos="open">&lt;i></it>'),
        (unit, '<bpt id="1">&lt;a title="<sub>«tip»</sub>"></bpt>«b»<ept id="1">&lt;/a></ept> <ph id="2">name</ph>'),
        (unit, '«a »<mrk mtype="protected">b</mrk> <mrk mtype="term">«c»</mrk>\n    «d»'),
        (segment, '«a »<pc id="1">«b»</pc><ph id="2"/><sc id="3"/>«c»<ec startRef="3"/><cp hex="0001"/>'),
        (segment, '«a »<mrk id="1" translate="no">b <mrk id="2" translate="yes">«c»</mrk></mrk>'),
        (segment, '«a »<sm id="1" translate="no"/>b<em startRef="1"/>« c»'),
    ],
)
def test_inline_elements_are_copied_around_the_text(files, frame, source):
    """The text between « and » is what must be translated."""
    parts = source.replace("»", "«").split("«")
    output = files.translate((first if frame is unit else second)(frame("".join(parts))))
    assert "".join(x.upper() if n % 2 else x for n, x in enumerate(parts)) + "</target>" in output


@pytest.mark.parametrize(
    "source", ['a <bpt id="1">{</bpt>b<ept id="1">}</ept>', 'a <x id="START_LINK_1"/>b<x id="CLOSE_LINK"/>']
)
def test_codes_in_pairs_are_spans(files, source):
    (found,) = files.parse(first(unit(source))).segments
    assert isinstance(found.content[1], Span) and found.content[1].content == ["b"]


def test_a_segmented_source_is_translated_by_segment(files):
    marks = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'
    source = f"<seg-source>{marks.format('One.', 'Two.')}</seg-source>"
    for target, one in (("", "ONE."), (f"<target>{marks.format('Eins.', '')}</target>", "Eins.")):
        output = files.translate(first(unit("One. Two.", source + target)))
        assert output == first(unit("One. Two.", f"{source}{NEW}{marks.format(one, 'TWO.')}</target>"))


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16"])
def test_the_declared_encoding_is_read_and_then_declared_as_utf8(files, encoding):
    output = files.translate(first(unit("café")).replace("?>", f' encoding="{encoding}"?>').encode(encoding))
    assert etree.XML(output.encode()).findtext(".//{*}target") == "CAFÉ"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (first(unit("a"), language=' target-language="fr"'), "line 3: the file is for the language 'fr'"),
        (second(segment("a"), ' trgLang="fr"'), "line 1: the file is for the language 'fr'"),
        (first(unit("a <g>")), "line 4: this is not well-formed XML"),
        (first(unit("<g>" * 200)), "line 4: the markup is nested more than 100 deep"),
        (first(unit("&a;")).replace("\n", '\n<!DOCTYPE x [<!ENTITY a "b">]>', 1), "line 2: of entities"),
        (first("<trans-unit/>"), "line 3: this <trans-unit> has no <source>"),
        ("<html/>", "line 1: XLIFF starts with"),
    ],
)
def test_a_faulty_file_is_refused(files, text, message):
    with pytest.raises(UserError, match=message):
        files.parse(text)


def sources(pairs, codes):
    inline = st.recursive(
        phrases() | st.sampled_from([*codes, "&amp;", "<![CDATA[<]]>"]),
        lambda inner: st.builds(str.format, st.sampled_from(pairs), st.lists(inner, max_size=3).map(" ".join)),
        max_leaves=4,
    )
    return st.lists(st.lists(inline, max_size=4).map(lambda parts: " ".join(["x", *parts])), min_size=1, max_size=3)


FIRST = sources(['<g id="1">{}</g>', '<bx id="2"/>{}<ex id="2"/>'], ['<x id="3"/>', '<x ctype="lb"/>', '<bx id="4"/>'])
SECOND = sources(['<pc id="1">{}</pc>', '<sc id="2"/>{}<ec startRef="2"/>'], ['<ph id="3"/>', '<cp hex="0002"/>'])


def codes(element):
    return Counter((each.tag, *each.attrib.items()) for each in element.iterdescendants())


@given(
    FIRST.map(lambda x: first("".join(map(unit, x)))) | SECOND.map(lambda x: second("".join(map(segment, x)))), SEEDS
)
def test_any_file_keeps_its_codes_and_takes_any_text(files, text, seed):
    same = etree.XML(files.translate(text, identity).encode())
    for source in same.iter("{*}source"):
        assert list(source.itertext()) == list(source.getnext().itertext())
    root = etree.XML(files.translate(text, translator := Hostile(seed)).encode())
    targets = list(root.iter("{*}target"))
    assert list(map(codes, targets)) == list(map(codes, etree.XML(text.encode()).iter("{*}source")))
    assert ["".join(x.xpath("string()").split()) for x in targets] == [x.replace(" ", "") for x in translator.texts]

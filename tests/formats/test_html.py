from collections import Counter

import lxml.etree
import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.errors import UserError
from docfuse.formats import html, xml_text
from docfuse.formats.segments import plain_text
from translators import SEEDS, Files, Hostile, finish, identity, phrases, upper


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return Files(html, tmp_path_factory.mktemp("html"))


@pytest.mark.parametrize(
    "page",
    [
        "<!DOCTYPE html>\n<TITLE>«a &amp; b»</TITLE>\n<P CLASS=x>\n  «One »<B>«two»</B>«.»\n<p>«Three»<!-- four -->\n",
        "<meta name='description' content='«it is»'><meta name=author content=me><link title=dark href=a.css>",
        '<img src="a b.png" alt="«a cat»"><input placeholder="«name»" value="x"><input type=submit value="«go»">',
        '<p>«See »<a href="a?b=1&c" title="«more»" aria-label="«the text»">«this»</a></p>',
        "<script>if (a<b) x('</p>')</script><style>p { }</style><pre>a\n  b</pre><textarea>c</textarea>",
        "<p>«Use »<code>ls</code>, <kbd>q</kbd>, <samp>ok</samp>, <var>n</var>, <math><mi>x</mi></math></p>",
        '<p>«An icon »<svg><title>icon</title><text>t</text><path d="m"/></svg></p>',
        '<div translate="no" title=a>no <p>no <b translate="yes">«yes»</b></div>«out»',
        '<p class="a notranslate">no<p>«yes »<span translate=no>no</span><ul><li translate=no>no<li>«yes»</ul>',
        '<p>«He said »<i lang="fr">bonjour</i></p>',
        "<table><tr><td translate=no>no<td>«a»<tr><td>«b»</b></table><b>«x »<i>«y»</b>« z»</i>",
        '<a href=a/>«link»</a><a id="x"/><p>«a&nbsp;b »&own;« c»<?php echo "<b>" ?></p><a href="',
    ],
)
def test_only_the_text_changes(pages, page):
    """The text between « and » is what must be translated."""
    parts = page.replace("»", "«").split("«")
    source = "".join(parts).rstrip("\n") + "\n"
    expected = "".join(part.upper() if n % 2 else part for n, part in enumerate(parts)).rstrip("\n") + "\n"
    assert pages.translate(source, identity) == source
    assert pages.translate(source) == expected.replace("&AMP;", "&amp;").replace("&NBSP;", "&nbsp;")


def test_a_button_is_translated_apart_from_the_text_beside_it(pages):
    segments = pages.parse("<p>Sure? <button>Yes</button><button>No</button>").segments
    assert {"Yes", "No"} <= {plain_text(segment.content) for segment in segments}


def test_segments_are_sentences_as_a_reader_sees_them(pages):
    page = (
        "<h1>A\n  title</h1>\n<nav><a>Home</a> <a>About</a></nav>\n<p>Run <code>ls</code> <b>now</b>.<div>Inner</div>"
    )
    segments = list(pages.parse(page).segments)
    assert [(plain_text(each.content), each.line) for each in segments] == [
        ("A title", 1),
        ("Home", 3),
        ("About", 3),
        ("Run ls now.", 4),
        ("Inner", 4),
    ]


@pytest.mark.parametrize(("page", "ends"), [("It is old<br>and cold", False), ("Main Street<br>London", True)])
def test_a_line_break_ends_a_sentence_unless_it_goes_on(pages, page, ends):
    (segment,) = pages.parse(page).segments
    assert (segment.content[1].ends_sentence, segment.content[1].is_space) == (ends, not ends)


@pytest.mark.parametrize(
    "head",
    [
        '<meta charset="{}">',
        '<meta http-equiv="Content-Type" content="text/html; charset={}">',
        '<?xml version="1.0" encoding="{}"?>',
    ],
)
def test_the_declared_charset_is_read_and_then_declared_as_utf8(pages, head):
    page = head.format("ISO-8859-1") + '<html lang="en-GB"><p>“café”</p></html>\n'
    assert pages.translate(page.encode("cp1252")) == head.format("UTF-8") + '<html lang="de"><p>“CAFÉ”</p></html>\n'


def test_deep_nesting_and_bad_bytes_are_refused_by_line(pages):
    with pytest.raises(UserError, match="line 101: the markup is nested more than 100 deep"):
        pages.parse("<div>\n" * 5000)
    with pytest.raises(UserError, match="line 2: not utf-8"):
        pages.parse(b"<p>\ncaf\xe9")
    assert len(pages.texts("<ul>" + "<li><p><font>a" * 500)) == 500


def test_text_can_be_parsed_with_tags_to_ignore():
    assert finish(html.parse_text("Hi <X>you</X> <b>all</b>", ["x"]), upper) == b"HI <X>you</X> <b>ALL</b>"
    text = "<?xml version='1.0'?><a><t>Hi <x>you</x><e/> <![CDATA[a<b]]><!--c--></t>\n<x>no</x><u k='v'>Go</u></a>"
    parsed = xml_text.parse_text(text, ["x"])
    assert [plain_text(each.content) for each in parsed.segments] == ["Hi you a<b", "Go"]
    assert finish(parsed, upper).decode() == text.replace("Hi", "HI").replace("Go", "GO").replace(
        "<![CDATA[a<b]]>", "A&lt;B"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\n<b>c", "line 2: this is not well-formed"), ("<b>" * 200, "nested more"), ("a\ud800", "not well-formed")],
)
def test_faulty_xml_text_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        xml_text.parse_text(text)


INLINE = st.recursive(
    phrases() | st.sampled_from(["<code>a&lt;b</code>", '<img src="a"/>', "<br/>", "<!-- c -->", "&amp;"]),
    lambda inner: st.builds(
        '<{0} class="k">{1}</{0}>'.format,
        st.sampled_from(["b", "em", "span"]),
        st.lists(inner, max_size=3).map(" ".join),
    ),
    max_leaves=5,
)
BLOCK = st.builds(
    "<{0}>x {1}</{0}>\n".format, st.sampled_from(["p", "div", "h2"]), st.lists(INLINE, max_size=4).map(" ".join)
)
PAGES = st.lists(BLOCK, min_size=1, max_size=3).map("".join)


def structure(block):
    return Counter((str(each.tag), *each.attrib.items()) for each in block.iterdescendants())


@pytest.mark.parametrize(
    ("module", "parse"), [(html, lxml.html.fragment_fromstring), (html, lxml.etree.XML), (xml_text, lxml.etree.XML)]
)
@given(page=PAGES, seed=SEEDS)
def test_any_page_keeps_its_structure_and_takes_any_text(module, parse, page, seed):
    page = f"<section>{page}</section>"
    assert finish(module.parse_text(page, ["code"]), identity).decode() == page
    output = finish(module.parse_text(page, ["code"]), translator := Hostile(seed)).decode()
    before, after = parse(page), parse(output)
    assert [(each.tag, structure(each)) for each in before] == [(each.tag, structure(each)) for each in after]
    assert ["".join(each.xpath("string()").split()) for each in after] == [x.replace(" ", "") for x in translator.texts]


def test_an_attribute_and_a_title_take_any_text(pages):
    text = "\"'></title><b>&amp;\x01"
    output = pages.translate("<title>a</title><img alt=b title='c'>", lambda _: [text])
    page = lxml.html.document_fromstring(output)
    assert [page.findtext(".//title"), *page.find(".//img").values()] == [text[:-1]] * 3


@given(st.lists(st.sampled_from([*"<>/=\"' &;!-?\n", "a", "<p", "<b>", "</b>", "<script>", "<li>", " alt", "<br>"])))
def test_any_soup_comes_back_as_it_was(parts):
    soup = "".join(parts)
    assert finish(html.parse_text(soup), identity).decode() == soup

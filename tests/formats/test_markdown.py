from collections import Counter

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from docfuse.errors import UserError
from docfuse.formats import markdown
from docfuse.formats.segments import Span
from translators import HOSTILE, SEEDS, Files, Hostile, identity, phrases

READER = MarkdownIt("commonmark", {"tasklists": True}).enable(["table", "strikethrough"])
READER.use(dollarmath_plugin, allow_space=False, allow_digits=False)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return Files(markdown, tmp_path_factory.mktemp("markdown"))


@pytest.mark.parametrize(
    "text",
    [
        "---\ntitle: a\n---\n#  «One» #\n\n«Two»\n===\n\n## «Three» {#id}\n",
        "+++\ntitle = 'a'\n+++\n\n\n«Text»   \n",
        "```sh\nls a\n```\n\n    indented code\n\n$$\nx = y\n$$\n\n«Use »`` a`b ``« and »$x_i$«.»\n",
        "* [x] «done»\n* [ ] «open\n  and wrapped»\n\n   10) «deep»\n\n> [!NOTE]\n> «Mind\n> this.»\n",
        "| «a» | «b» |\n|:--|--:|\n| «c \\| d» | `e\\|f` |\n\n«g» | «h»\n-|-\n«g» | «g»\n",
        '«See »[«this»](a_b.md "«the title»")«, »[«that»][x]«, »<https://a.b>« and »![«a cat»](<c d.png>)«.»\n\n'
        '[x]: /url "«a title»"\n[//]: # (a comment)\n',
        "«A note»[^n]« with »_«one»_«, »__«two»__« and »~~«three»~~«.»\n\n[^n]: «The note.»\n",
        '«Press »<kbd>q</kbd>« or »<b title="«hint»">«this»</b> <span translate="no">a *b*</span><!-- c -->\n',
        '> <div align="center">\n>   <img alt="«logo»">\n>   <p>«Hello»</p>\n> </div>\n\n<!-- no -->\n',
        '<div translate="no">\n\nKept\n\n<div>\n\nKept\n\n</div>\n\n</div>\n\n«Not kept»\n',
        "«A hard»  \n«break»\\\n:tada:« again, 2 * 3 < 7, snake_case & [brackets].»\n",
        "::: tip\n«Hello »{{ site.name }}\n:::\n\n!!! note\n    «Indented.»\n\n{% include a.html %}\n",
        "[`code`]« stays short.»\n\n[`code`]: /url\n",
    ],
)
def test_only_the_text_changes(files, text):
    """The text between « and » is what must be translated."""
    parts = text.replace("»", "«").split("«")
    assert files.translate("".join(parts), identity) == "".join(parts)
    assert files.translate("".join(parts)) == "".join(x.upper() if n % 2 else x for n, x in enumerate(parts))


def test_a_link_whose_text_is_its_reference_keeps_its_target(files):
    output = files.translate("See [the guide], [the guide][] or ![the guide].\n\n[the guide]: /g\n", lambda content: [
        Span(inline.markup, ["Anleitung"]) if isinstance(inline, Span) else inline for inline in content
    ] if len(content) > 1 else ["Bild"])  # fmt: skip
    assert output.startswith("See [Anleitung][the guide], [Anleitung][the guide] or ![Bild][the guide].")


def test_links_to_headings_still_work(files):
    output = files.translate("# Set-up & `use`\n# Other\n# Other\n[a](#set-up--use) [b](#other-1)\n")
    page = lxml.html.fromstring(READER.render(output))
    assert [heading.xpath("a/@id") for heading in page.iter("h1")] == [["set-up--use"], [], ["other-1"]]
    assert page.xpath("//@href") == ["#set-up--use", "#other-1"]


@pytest.mark.parametrize(
    ("before", "inside", "after", "expected"),
    [
        ("Das ", "Haus", ".", "Das _Haus_."),
        ("Das", " Haus ", "hier", "Das _Haus_ hier"),
        ("Garten", "haus", "", "Garten*haus*"),
        ("a", "„b“", "c", "a<em>„b“</em>c"),
        ("1. ", "a", " *b* http://c.d/_e_f", "1\\. _a_ \\*b\\* http://c.d/_e_f"),
    ],
)
def test_emphasis_is_emphasis_wherever_it_lands(files, before, inside, after, expected):
    output = files.translate("The _house_", lambda content: [before, Span(content[1].markup, [inside]), after])
    assert output == f"{expected}\n"


@pytest.mark.parametrize(
    "frame", ["{}\n", "- {}\n", "# {}\n", "{}\n---\n", "|{}|b|\n|-|-|\n", "a|b\n-|-\n{}|1\n", "![{}](u)\n"]
)
def test_any_text_is_written_as_text(files, frame):
    for text in [*HOSTILE, *(f"{word} a" for word in HOSTILE), *(f"a {word}" for word in HOSTILE), "[ ] a", "--"]:
        output = files.translate(frame.format("x"), lambda content: [text] if content == ["x"] else content)  # noqa: B023
        expected = READER.render(frame.format("XYZ")).replace("XYZ", READER.utils.escapeHtml(text))
        assert READER.render(output) == expected


def test_code_and_formulas_that_land_side_by_side_stay_what_they_are(files):
    output = files.translate("a `b` c `d` e $f$", lambda content: [*content[1::2], "1"])
    assert output == "`b` `d`$f$ 1\n"


def test_deep_nesting_is_refused_by_line(files):
    for text in (
        "> " * 500 + "a",
        "*a " * 500 + "b" + " a*" * 500,
        ("*a " + "<b>" * 50) * 50 + "b" + ("</b>" * 50 + " a*") * 50,
    ):
        with pytest.raises(UserError, match="line 3: the markup is nested more than 100 deep"):
            files.parse(f"One.\n\n{text}")


WORDS = st.builds(
    str.format,
    st.sampled_from(["{}", "*{}*", "_{}_", "**{}**", "~~{}~~", "[{}](u)", "**a _{}_**", "[*{}*][r]", "<u>{}</u>"]),
    phrases(),
)
INLINE = st.lists(WORDS | st.sampled_from(["`a*b`", "![](i.png)", "<http://a.b>", "$x$", "\\*", "&amp;"]), max_size=4)
LINE = INLINE.map(lambda parts: " ".join(["x", *parts]))
FRAMES = ["{}\n{}", "{}  \nx{}", "## {}\n{}", "- {}\n  {}", "> 1. {}\n>    {}", "| {} |\n|---|\n| {} |", "{}\n{}\n---"]
DOCUMENTS = st.lists(st.builds(str.format, st.sampled_from(FRAMES), LINE, LINE), min_size=1, max_size=3)


def rendered(text):
    """The elements of the rendered page, and its text without spaces."""
    page = lxml.html.fragment_fromstring(READER.render(text), "main")
    same = {"del": "s"}
    return Counter((same.get(x.tag, x.tag), *x.attrib.items()) for x in page.iter()), "".join(
        page.text_content().split()
    )


@given(DOCUMENTS, SEEDS)
def test_any_document_keeps_its_structure_and_takes_any_text(files, blocks, seed):
    text = "\n\n***\n\n".join(blocks) + "\n\n[r]: /r\n"
    assert files.translate(text, identity) == text
    elements, shown = rendered(files.translate(text, translator := Hostile(seed)))
    assert elements == rendered(text)[0]
    assert shown == "".join(translator.texts).replace(" ", "")

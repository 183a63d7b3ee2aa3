"""Whatever a model writes, each mark comes back exactly once, and nothing that is protected changes."""

from collections import Counter
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from docfuse.formats.segments import Atom, Point, Span, plain_text
from fake import backwards

WORDS = [
    "the",
    "old",
    "lamp",
    "It",
    "rains.",
    "Stop!",
    "DO NOT GO",
    "5",
    "%s",
    "{a}",
    "<b>",
    "</b>",
    "♪",
    "-",
    "a,",
    "5\xa0m",
    "\u202f",
    "\ufdd2",
]
TEXT = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)
TEXT |= TEXT.map(" {} ".format)
LEAVES = (
    TEXT | st.builds(Atom, st.none(), st.sampled_from(["", "x=1", "7"])) | st.builds(Point, st.none(), st.booleans())
)
CONTENT = st.recursive(st.lists(LEAVES, max_size=4), lambda inner: st.lists(LEAVES | st.builds(Span, st.none(), inner)))
MODELS = [backwards, lambda _: "Wort", lambda _: "", lambda text: f"{text} {text}", lambda text: text[: len(text) // 2]]
many = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])


def numbered(content, numbers):
    """The content with a number as each mark's markup, and with neighbouring strings joined."""
    result = []
    for inline in content:
        if isinstance(inline, str):
            result.append(result.pop() + inline if result and isinstance(result[-1], str) else inline)
        elif isinstance(inline, Span):
            result.append(Span(next(numbers), numbered(inline.content, numbers)))
        else:
            result.append(type(inline)(**vars(inline) | {"markup": next(numbers)}))
    return result


def has_words(span):
    return any(has_words(each) if isinstance(each, Span) else "lamp" in str(each) for each in span.content)


def marks(content, parent=None, every=False):
    """Each mark's kind and number, with its parent if it is a span that has words, or `every` span."""
    for inline in content:
        if not isinstance(inline, str):
            yield (
                type(inline),
                inline.markup,
                parent if isinstance(inline, Span) and (every or has_words(inline)) else None,
            )
        if isinstance(inline, Span):
            yield from marks(inline.content, inline.markup, every)


def outline(content):
    """Marks and words in their order, whatever the spaces between them."""
    for inline in content:
        if isinstance(inline, Span):
            yield inline.markup, list(outline(inline.content))
        else:
            yield from inline.split() if isinstance(inline, str) else [inline]


@many
@given(CONTENT)
def test_a_model_that_copies_changes_nothing(fake, content):
    content = numbered(content, count())
    assert list(outline(fake.results(content)[0].content)) == list(outline(content))


@many
@given(CONTENT, st.sampled_from(MODELS))
def test_every_mark_and_placeholder_comes_back_once(fake, content, model):
    content, fake.function = numbered(content, count()), model
    translated = fake.results(content)[0].content
    assert Counter(mark[:2] for mark in marks(translated)) == Counter(mark[:2] for mark in marks(content))
    assert {mark for mark in marks(content) if mark[2] is not None} <= set(marks(translated, every=True))
    assert [m for m in marks(translated) if m[0] is Point] == [m for m in marks(content) if m[0] is Point]
    for kept in ("%s", "{a}", "<b>", "</b>", "♪", "\ufdd2"):
        assert plain_text(translated).count(kept) == plain_text(content).count(kept)


@pytest.mark.parametrize(
    "kept",
    [
        *(
            "%s",
            "%-10.3f",
            "%2$s",
            "%(name)s",
            "%lu",
            "%<PRIu64>",
            "%1",
            "%%",
            "%PRODUCTNAME",
            "%{name}",
            "%@",
            "\x1b[31m",
        ),
        *("{}", "{name!r:>10}", "{{ user.name }}", "${HOME}", "$HOME", "$(CC)", "{n, number, ::percent}"),
        *("%user%", "[[code]]", ":name", "#12", "#ff00aa", "<1/>", ".gitignore", "*.txt", "\x1b[31m"),
        *("https://example.org/new_user/help?topic=first~steps", "www.example.org/a_(b)", "jo.b+c@example.org", "@jo"),
        *("/usr/share/doc", "~/.config", "C:\\Users\\me", "README.md", "example.org/help", "127.0.0.1:80", "read_file"),
        *("--dry-run", "-v", "main()", "`git log`", "<img src='a.png'/>", "<code>ls all</code>", "😀", "👩‍👩‍👧"),
        '<span translate="no">old lamp</span>',
    ],
)
def test_the_model_never_sees_what_must_stay(fake, kept):
    fake.function = backwards
    assert fake.line(f"We take {kept} now") == (f"nowen {kept} takeen We", [])
    assert fake.sources in (["We take Xena now"], ["We take 37 now"])


@pytest.mark.parametrize(
    "text", ["It is 50% of all, e.g. a/b and/or $5.", "U.S. Army - at 3 p.m. (see a<b).", "AT&T won."]
)
def test_ordinary_text_reaches_the_model_as_it_is(fake, text):
    fake.function = str.swapcase
    fake.line(text)
    assert fake.sources == [text]


@pytest.mark.parametrize("text", ["♪ ~ ♪", "  42 ", "%s: %d", "<hr/>", "https://example.org", "...", ""])
def test_a_line_without_words_is_copied(fake, text):
    assert (fake.line(text), fake.sources) == ((text, []), [])


@pytest.mark.parametrize(
    ("text", "sources", "expected"),
    [
        ("%s: no way: '%s'\n", ["no way"], "%s: wayen noen: '%s'\n"),
        ("  -a, --all   show all", ["show all"], "  -a, --all   allen showen"),
        ("1. go on\n2. go off", ["go on", "go off"], "1. onen goen\n2. offen goen"),
        ("<ul><li>a cat</li><li>a dog</li></ul>", ["a cat", "a dog"], "<ul><li>caten aen</li><li>dogen aen</li></ul>"),
        ("go &amp; see", ["go & see"], "seeen &amp; goen"),
        ("one two\\Nsix ten", ["one two six ten"], "tenen sixen\\Ntwoen oneen"),
        ("DO NOT SEE %s NOW", ["Do not see Xena now"], "NOWEN %s SEEEN NOTEN DO"),
        ("one\\hI", ["one I"], "I\\honeen"),
        ("don\\'t go", ["don't go"], "goen don\\'t"),
        ("<0>go on</0>", ["go on"], "<0>onen goen</0>"),
        (
            "{n, plural, =0 {no cat} other {# cats of {name}}}",
            ["no cat", "37 cats of Xena"],
            "{n, plural, =0 {caten noen} other {{name} ofen catsen #}}",
        ),
        (
            "{g, select, f {{n, plural, other {her cat}}} other {a cat}}",
            ["her cat", "a cat"],
            "{g, select, f {{n, plural, other {caten heren}}} other {caten aen}}",
        ),
        ("Xena saw %s", ["Xena saw Yoko"], "%s sawen Xena"),
    ],
)
def test_what_the_model_gets_and_what_comes_back(fake, text, sources, expected):
    fake.function = backwards
    assert (fake.line(text)[0], fake.sources) == (expected, sources)


def test_markup_that_the_model_writes_among_tags_is_escaped(fake):
    fake.function = lambda _: "a <i> & b"
    assert fake.line("<b>an old lamp</b>")[0] == "<b>a &lt;i&gt; &amp; b</b>"


def test_a_break_follows_the_comma_as_in_the_source(fake):
    fake.function = lambda _: "Wenn es dort regnet, bleiben wir zu Hause."
    (result,) = fake.results(["If it rains,", gap := Point("cue", is_space=True), "then we will stay at home."])
    assert result.content == ["Wenn es dort regnet,", gap, "bleiben wir zu Hause."]


@pytest.mark.parametrize(
    "between",
    ["[3] ", "[4][5] ", "[citation needed] ", "¹ ", "<sup>2</sup><sup>[3]</sup> ", " :) ", " ;-) ", " • ", " * "],
)
def test_a_footnote_or_an_emoticon_hides_no_end_of_a_sentence(fake, between):
    fake.function = backwards
    assert fake.line(f"It rains.{between}We stay.") == (f"rains. It{between}stay. We", [])
    assert fake.sources == ["It rains.", "We stay."]


@pytest.mark.parametrize(
    ("text", "written", "expected"),
    [
        ("Go 10\xa0km, or 10 m", "10 m oder 10 km gehen", "10 m oder 10\xa0km gehen"),
        ("Take 5\u202fcups", "Nimm 5 Tassen", "Nimm 5\u202fTassen"),
        ("See Section\xa03 now", "Lies Abschnitt 3 nun", "Lies Abschnitt\xa03 nun"),
        ("Ask Mr.\xa0Smith", "Frag ca. Herrn Smith", "Frag ca. Herrn\xa0Smith"),
        ("Wait %d\xa0days", "Warte 37 Tage", "Warte %d\xa0Tage"),
        ("Go.\xa0 Go.", "Geh.", "Geh.\xa0 Geh."),
        ("task %s failed", "-Aufgabe Xena misslang", "Aufgabe %s misslang"),
        ("Save as…", "Speichern unter...", "Speichern unter…"),
    ],
)
def test_the_typography_follows_the_source(fake, text, written, expected):
    fake.function = lambda _: written
    assert fake.line(text) == (expected, [])
    assert not any("\xa0" in source for source in fake.sources)


@pytest.mark.parametrize(
    ("written", "expected"),
    [("Voici la 21e loi", "Voici la 21<sup>e</sup> loi"), ("Das 21. Recht", "Das 21<sup></sup>. Recht")],
)
def test_the_ending_of_an_ordinal_stays_with_its_number(fake, written, expected):
    fake.function = lambda _: written
    assert fake.line("The 21<sup>st</sup> law") == (expected, [])

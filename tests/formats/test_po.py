import shutil
import subprocess

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.errors import UserError
from docfuse.formats import po
from docfuse.formats.segments import Atom, Point, plain_text
from translators import SEEDS, Files, Hostile, identity, phrases

TEMPLATE = r"""# SOME DESCRIPTIVE TITLE.
#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: PACKAGE VERSION\n"
"POT-Creation-Date: 2024-05-06 07:08+0200\n"
"PO-Revision-Date: YEAR-MO-DA HO:MI+ZONE\n"
"Last-Translator: FULL NAME <EMAIL@ADDRESS>\n"
"Language-Team: LANGUAGE <LL@li.org>\n"
"Language: \n"
"MIME-Version: 1.0\n"
"Content-Type: text/plain; charset=CHARSET\n"
"Content-Transfer-Encoding: 8bit\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

"""
PLURAL = '#, c-format\nmsgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
GERMAN = r"""msgid ""
msgstr ""
"Project-Id-Version: a\nPO-Revision-Date: 2024-05-06 07:08+0200\nLast-Translator: a\nLanguage-Team: a\n"
"Language: de_AT\nMIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n"

"""
needs_msgfmt = pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext's msgfmt")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return Files(po, tmp_path_factory.mktemp("po"))


def message(text, flag=None):
    return f"{polib.POEntry(msgid=text, flags=[flag] if flag else [])}\n"


def msgstr(files, text, translator, flag=None):
    return polib.pofile(files.translate(TEMPLATE + message(text, flag), translator))[0].msgstr


def check(text):
    for options in ([], ["--use-fuzzy"]):
        command = ["msgfmt", "-c", *options, "-o", "-", "-"]
        result = subprocess.run(command, input=text.encode(), capture_output=True)
        assert (result.returncode, result.stderr.decode()) == (0, "")


def test_what_is_there_is_kept_and_what_is_new_is_marked(files):
    kept = (
        '#: a.c:1\n#: a.c:2\nmsgid "The "\n  "lamp\\a"\nmsgstr "Die Lampe\\a"\n\n'
        '#, fuzzy\n#| msgid "Older"\nmsgid "Old"\nmsgstr "Alt"\n\n'
    )
    obsolete = '\n#, fuzzy\n#~ msgid "Gone"\n#~ msgstr ""\n'
    new = '# mine\n{}#. hint\n#: b.c:1\n#, {}no-wrap\nmsgctxt "verb"\nmsgid "Open"\nmsgstr "{}"\n'
    text = GERMAN + kept + new.format("", "", "") + obsolete
    assert files.translate(text) == GERMAN + kept + new.format(f"{po.COMMENT}\n", "fuzzy, ", "OPEN") + obsolete
    segments = files.parse(text).segments
    assert [each.translation and plain_text(each.translation).strip() for each in segments] == [
        "Die Lampe",
        "Alt",
        None,
    ]
    assert [(each.line, each.starts_document) for each in segments] == [(8, False), (14, False), (21, True)]
    assert files.translate(files.translate(text), Hostile(0)) == files.translate(text)


@needs_msgfmt
@pytest.mark.parametrize("header", [TEMPLATE, ""])
@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("de", ["One file", "%d files"]),
        ("ja", ["%d files"]),
        ("ru", ["%d files"] * 3),
        ("pl", ["One file"] + ["%d files"] * 2),
    ],
)
def test_a_template_gets_the_header_and_plural_forms_of_its_language(files, header, language, forms):
    output = files.translate(header + PLURAL, identity, languages=("en", language))
    check(output)
    catalogue = polib.pofile(output)
    assert list(catalogue[0].msgstr_plural.values()) == forms and catalogue.metadata["Language"] == language


def test_a_plural_that_is_partly_translated_is_completed(files):
    output = files.translate(TEMPLATE + PLURAL.replace('[0] ""', '[0] "Eine Datei"'))
    assert polib.pofile(output)[0].msgstr_plural == {0: "Eine Datei", 1: "%d FILES"}


def test_the_declared_charset_is_read_and_then_declared_as_utf8(files):
    text = GERMAN + 'msgid "Size"\nmsgstr "Größe"\n'
    catalogue = polib.pofile(files.translate(text.replace("UTF-8", "ISO-8859-15").encode("iso-8859-15")))
    assert catalogue[0].msgstr == "Größe" and catalogue.encoding == "UTF-8"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (GERMAN.replace("de_AT", "fr"), "line 1: the file is for the language 'fr'"),
        (GERMAN + 'msgid "a\nmsgstr ""', "line 6: this is no comment"),
        (GERMAN + 'msgid "a"\nmsgid "b"\nmsgstr ""', "line 7: msgid is out of place"),
        (GERMAN + 'msgid "a"', "line 6: this message has no msgstr"),
        (TEMPLATE.replace("INTEGER", "2") + PLURAL, "Plural-Forms is faulty"),
    ],
)
def test_a_faulty_file_is_refused(files, text, problem):
    with pytest.raises(UserError, match=problem):
        files.parse(text)


@pytest.mark.parametrize(
    ("text", "seen", "translation", "expected"),
    [
        ("_File", "File", "Datei", "_Datei"),
        ("Save &As", "Save As", "Speichern als", "Speichern &als"),
        ("~Print", "Print", "Drucken & Co", "~Drucken & Co"),
        ("E&xit", "Exit", "Ende & Text", "Ende && Te&xt"),
        ("<b>_Bold</b>", "<b>Bold</b>", "<b>Fett</b>", "<b>_Fett</b>"),
        ("_Open", "Open", "開く", "開く(_O)"),
        ("Set max_size for R&D in ~/a &amp; b", None, "Setzen", "Setzen"),
        ("\n  Done.\n\n", "Done.", "Fertig.\n", "\n  Fertig.\n\n"),
    ],
)
def test_accelerators_and_outer_spaces_survive(files, text, seen, translation, expected):
    assert files.texts(TEMPLATE + message(text)) == [seen or text]
    assert msgstr(files, text, lambda _: [translation]) == expected


@pytest.mark.parametrize(
    ("flag", "text", "expected"),
    [
        ("c-format", "%s has %<PRIu64> or 5%%", "%2$<PRIu64> 5%% {a} %1$s"),
        ("python-format", "%(who)s has %(n)d", "%(n)d 5%% {a} %(who)s"),
        ("python-format", "%s has %d", "%s 5%% {a} %d"),
        ("python-brace-format", "{who} has {n:>3}", "{n:>3} 5% {{a}} {who}"),
    ],
)
def test_directives_that_change_places_still_get_their_arguments(files, flag, text, expected):
    def swap(content):
        first, second = (inline for inline in content if isinstance(inline, Atom))
        return [second, " 5% {a} ", first]

    assert msgstr(files, text, swap, flag) == expected


def test_a_directive_in_a_tag_stays_in_the_tag(files):
    text = 'See <a href="%s">%s</a> now'
    assert msgstr(files, text, lambda content: [*content, " 5%"], "c-format") == text + " 5%%"
    (segment,) = files.parse(TEMPLATE + message(text, "c-format")).segments
    assert segment.content[0] == 'See <a href="%s">'


def test_columns_and_wrapped_lines_keep_their_layout(files):
    text = "  -a    show all of the files\n        that are hidden\n  -b    be brief\n"
    (segment,) = files.parse(TEMPLATE + message(text)).segments
    assert [inline.is_space for inline in segment.content if isinstance(inline, Point)] == [False, True, False, False]
    assert msgstr(files, text, lambda content: [*content, "!"]) == text[:-1] + "!\n"


TEXTS = st.lists(phrases(9) | st.sampled_from(["%s", "%5.2f", "%%", '"', "\\", "\n", "\t"]), max_size=5)
MESSAGES = st.lists(TEXTS.map(lambda parts: " ".join(["x", *parts])), min_size=1, max_size=3, unique=True)


def wrapped(text):
    """The writer leaves a msgid as it is, and polib's lines can be wider than gettext's."""
    if max(map(len, message(text).split("\n"))) < 80:
        return message(text)
    parts = "".join(f'"{polib.escape(text[start : start + 35])}"\n' for start in range(0, len(text), 35))
    return f'msgid ""\n{parts}msgstr ""\n\n'


@given(MESSAGES, SEEDS)
def test_any_catalogue_keeps_its_messages_and_takes_any_text(files, texts, seed):
    source = GERMAN + "".join(map(wrapped, texts))
    assert [(x.msgid, x.msgstr) for x in polib.pofile(files.translate(source, identity))] == [(x, x) for x in texts]
    output = files.translate(source, translator := Hostile(seed))
    assert [" ".join(entry.msgstr.split()) for entry in polib.pofile(output)] == translator.texts
    assert max(map(len, output.removeprefix(GERMAN).split("\n"))) < 80


@needs_msgfmt
@given(MESSAGES, SEEDS)
def test_msgfmt_accepts_any_translation_of_a_format_string(files, texts, seed):
    check(files.translate(TEMPLATE + "".join(message(text, "c-format") for text in texts), Hostile(seed)))

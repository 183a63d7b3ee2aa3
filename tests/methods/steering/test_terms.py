"""Finding terms in sources and in translations, and reading the user's files."""

import pytest

from docfuse.errors import UserError
from docfuse.methods.steering.pairs import read_approved, read_glossary
from docfuse.methods.steering.terms import Glossary, Usage

TERMS = [
    "data",
    "data provider",
    "provider",
    "policy",
    "users",
    "share",
    "building",
    "IT",
    "C++",
    "e-mail",
    "widgetizer",
]
PAIRS = {"line": "Zeile", "data provider": "Datenprovider", "size, total": "Gesamtgröße"}
LANGUAGES = ("en", "de")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Data Providers send data.", {"Data Providers": "data provider", "data": "data"}),
        ("The user shared POLICIES.", {"user": "users", "shared": "share", "POLICIES": "policy"}),
        ("We build it in C, not shareware.", {}),
        ("IT buildings use C++.", {"IT": "IT", "buildings": "building", "C++": "C++"}),
        (
            "E mail the provider's widgetizers",
            {"E mail": "e-mail", "provider": "provider", "widgetizers": "widgetizer"},
        ),
        ("data, provider", {"data": "data", "provider": "provider"}),
    ],
)
def test_terms_match_across_inflection_and_case_and_the_longest_first(text, found):
    matches = Glossary(dict.fromkeys(TERMS, "x"), "en").find(text)
    assert {text[match.start : match.end]: match.source for match in matches} == found


def test_a_row_of_its_own_counts_before_another_form():
    glossary = Glossary({"glass": "Glas", "glasses": "Brille"}, "en")
    assert [match.target for match in glossary.find("glasses and a glass")] == ["Brille", "Glas"]


@pytest.mark.parametrize(
    ("term", "used", "unused"),
    [
        ("Auftrag", "Alle Aufträge", "Wir beauftragen"),
        ("Speicher", "Die Speicherressourcen", "Wir speichern"),
        ("Typ", "Der Datentyp", "Das ist typisch"),
        ("Art", "Zwei Arten", "Der Partner startet"),
        ("Space", "des Spaces", "the space"),
        ("teilen", "Es wird geteilt.", "Wir verteilen"),
        ("freigeben", "Geben Sie es frei.", "Geben Sie es her."),
        ("neuer Name", "mit neuem Namen", "Der Name ist neuer"),
    ],
)
def test_a_term_may_inflect_in_the_translation(term, used, unused):
    assert (Usage("de")(term, used), Usage("de")(term, unused)) == (True, False)


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.tsv", "line\tZeile\ndata provider\tDatenprovider\nsize, total\tGesamtgröße\n", "utf-8"),
        ("a.txt", "line\tZeile\r\n\r\ndata provider\tDatenprovider \r\nsize, total\tGesamtgröße\r\n", "utf-16"),
        (
            "a.csv",
            'line,Zeile\ndata provider,Datenprovider\n"size, total",Gesamtgröße\nLine,Zeile\nopen,\n',
            "utf-8-sig",
        ),
        (
            "a.csv",
            "Target term|Source term\nZeile|line\nDatenprovider|data provider\nGesamtgröße|size, total\n",
            "utf-8",
        ),
        (
            "a.CSV",
            "Terms;;\nGerman;English;Note\nZeile;line;\n;;\nDatenprovider;data provider;x\nGesamtgröße;size, total;\n",
            "utf-8",
        ),
    ],
)
def test_a_glossary_reads_the_same_however_it_was_saved(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_glossary(tmp_path / name, LANGUAGES) == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "source,target\nspace bar,Raumbar\n\nspace,Raum\nrow,Zeile\nSpace,Platz\n",
            "lines 4 and 6: 'Space' is .*'Raum'",
        ),
        ("space,Raum,a noun\nrow,Zeile,a noun\n", "three columns and no known header"),
        ("size;Größe\n", "line 1: not utf-8 text; save it as a table in UTF-8"),
        ("", "no row with both"),
        (f"row,Zeile\n{'very ' * 13},sehr\n", "line 2: a term may have 12 words"),
    ],
)
def test_a_doubtful_glossary_is_refused(tmp_path, text, message):
    (tmp_path / "terms.csv").write_text(text, encoding="cp1252")
    with pytest.raises(UserError, match=message):
        read_glossary(tmp_path / "terms.csv", LANGUAGES)


def test_the_last_approved_translation_of_a_text_counts(tmp_path, caplog):
    unit = '<tu><tuv xml:lang="de-DE"><seg>{}</seg></tuv><tuv xml:lang="en-US"><seg>Good  day.</seg></tuv></tu>'
    (tmp_path / "memory.tmx").write_text(f"<tmx><body>{unit.format('Tag.')}{unit.format('Guten Tag.')}</body></tmx>")
    assert read_approved(tmp_path / "memory.tmx", LANGUAGES) == {"Good day.": "Guten Tag."}
    assert "replaced by a later one" in caplog.text

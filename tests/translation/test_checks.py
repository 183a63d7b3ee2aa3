"""A translation that fails its checks is tried again in other ways, and is mended and reported if none passes."""

import re

import pytest

from docfuse import api
from docfuse.corpus.sentences import split_sentences
from docfuse.formats.segments import Atom, Segment
from docfuse.translation import checks, stream
from docfuse.translation.marked import Marked
from docfuse.translation.masking import mask


@pytest.mark.parametrize(
    ("source", "translation", "kinds"),
    [
        ("It was 4,455,667.78 then.", "Es waren 4.455.667,78.", []),
        ("It was 4,455,667.78 then.", "Es waren 445.667.78.", [checks.NUMBERS]),
        ("It was 1,250.50 then.", "Es waren 1,250,50.", [checks.NUMBERS]),
        ("It was 1.5 then.", "Es waren 15.", [checks.NUMBERS] * 2),
        ("We were 10,000 in 2017.", "2017 waren wir 10 000.", []),
        ("At 3 p.m. we go.", "Um 15 Uhr gehen wir.", []),
        ("At 3 we go.", "Um 15 Uhr gehen wir.", [checks.NUMBERS]),
        ("Take 7 now.", "Nimm 7 und 7.", [checks.NUMBERS]),
        ("No, no, no, no, no.", "Nein, nein, nein, nein, nein.", []),
        ("Thank you so very much for that.", "Danke sehr sehr sehr sehr sehr.", [checks.LOOPS]),
        ("It is raining outside, and so we will all stay at home.", "Es regnet.", [checks.LENGTH]),
        ("It is raining outside, and so we will all stay at home.", "外面在下雨，所以我们都会待在家里。", []),
        ("Yes.", "Ja, und das ist eine ganz andere Geschichte als diese.", [checks.LENGTH]),
        ("Share all your files with them.", "Share all your files with them.", [checks.COPY]),
        ("Sit down.", "Sit down.", [checks.COPY]),
        ("OK? 5 people came, Bob is here.", "OK ? 5 people came, Bob is here.", [checks.COPY]),
        ("Ludwig van Beethoven", "Ludwig van Beethoven", []),
        ("failed to start", "Failed to start", [checks.COPY]),
        ("Oh, Mary!", "Oh, Mary!", []),
        ("Open it.", "Öffne %s.", [checks.PLACEHOLDERS]),
    ],
)
def test_faults(source, translation, kinds):
    assert [kind for kind, _ in checks.faults(mask(Marked.of([source]), {}), translation)] == kinds


def test_a_number_that_the_model_changes_is_hidden_from_it(fake):
    fake.function = lambda text: text.replace("4,455,667", "445.667").replace("is", "ist")
    assert fake.line("It is 4,455,667.78 now") == ("It ist 4,455,667.78 now", [])


def test_a_number_inside_a_word_is_hidden_too(fake):
    fake.function = lambda text: text.replace("189m", "198 Mio.").replace("cost", "kostete")
    assert fake.line("It cost £189m") == ("It kostete £189m", [])


def test_an_approved_translation_is_recorded_and_not_checked(fake, models, tmp_path):
    (table := tmp_path / "approved.tsv").write_text("en\tde\nTake 2.\tNimm zwei.\nSee %s now.\tSieh %s an.\n")
    fake.system, fake.function = api.load_system(models["tm"], approved=table), str.upper
    results = fake.results(["Take 2."], ["Go. Take 2. See %s now."])
    assert [result.content for result in results] == [["Nimm zwei."], ["GO. Nimm zwei. Sieh %s an."]]
    outcomes = [outcome for result in results for outcome in result.outcomes]
    changed = [each.change and each.change["translation"] for each in outcomes]
    assert changed == ["Nimm zwei.", None, "Nimm zwei.", "Sieh %s an."] and not any(each.faults for each in outcomes)


def test_a_term_that_the_model_never_reads_is_reported(fake, models, tmp_path, caplog):
    (table := tmp_path / "terms.tsv").write_text("Node.js\tKnoten\nsetup.py\tsetup.py\nlamp\tLampe\n")
    fake.system, fake.function = api.load_system(models["tm"], glossary=table), str.upper
    fake.line("Go.")
    assert [message.split("'")[4] for message in caplog.messages] == ["Node.js"]


def test_another_stand_in_is_tried(fake):
    fake.function = lambda text: text.replace("Xena", "Ксена").replace("Hello", "Привет")
    assert fake.line("Hello {name}") == ("Привет {name}", [])


def test_a_clause_that_the_model_drops_is_translated_alone(fake):
    fake.function = lambda text: text.split("; ")[-1].upper().rstrip(";") + "." * text.endswith(";")
    text = "it has been raining here for many days now; take a coat"
    assert fake.line(text) == (text.upper(), [])


def test_a_fragment_that_the_model_copies_is_given_as_a_sentence(fake):
    fake.function = lambda text: "Es ging nicht." if text.endswith(".") else text
    assert fake.line("failed to start") == ("Es ging nicht", [])


def test_an_address_ends_a_sentence_and_joins_no_compound(fake):
    fake.function = lambda text: text.replace("Xena page", "Xena-Seite")
    assert fake.line("See libc.so. Open the /tmp/a page.")[0] == "See libc.so. Open the /tmp/a Seite."
    assert fake.sources == ["See Xena.", "Open the Xena page."]


def test_a_catalogue_gets_a_singular_and_numbered_arguments(fake, system, tmp_path):
    fake.function = lambda text: {"1 file in Xena": "In Xena 1 Datei", "37 files in Xena": "In Xena 37 Dateien"}[text]
    entry = '#, c-format\nmsgid "%d file in %s"\nmsgid_plural "%d files in %s"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    (tmp_path / "a.pot").write_text(entry)
    assert not api.translate_file(system, tmp_path / "a.pot", tmp_path / "de.po")
    assert 'msgstr[0] "In %2$s %1$d Datei"\nmsgstr[1] "In %2$s %1$d Dateien"' in (tmp_path / "de.po").read_text()


def test_a_sentence_with_too_many_marks_is_cut(fake):
    text = ", ".join(["take %s"] * 100)
    assert fake.line(text)[0] == text and max(source.count("take") for source in fake.sources) <= 32


def test_the_next_hypothesis_is_the_best_that_passes(system, monkeypatch):
    translator = api.Translator(system, api.BeamSettings(beam=4), keeps_all=True)
    ((found,),) = next(translator.search([api.Request(["It is old."])]))
    texts = list(dict.fromkeys(system.models.vocabulary.decode(each.sentences[0]) for each in found.best.alternatives))
    monkeypatch.setattr(checks, "faults", lambda _, text, growth: [("odd", "odd")] * (text == texts[0]))
    assert list(api.translate(system, [["It is old."]], beam=4)) == [[texts[1]]]


@pytest.mark.parametrize(
    ("model", "text", "expected", "kind"),
    [
        (lambda _: "Hallo du", "Hello {a} you", "Hallo {a} du", checks.PLACEHOLDERS),
        (lambda text: f"{text} {text[-4:]}", "Hi there, {a}", "Hi there, {a}", checks.PLACEHOLDERS),
        (lambda text: " ".join(text.split()[::-1]), "%s to %d", "%s to %d", checks.ORDER),
        (lambda _: "la " * 30, "la la la la la", "la la la la la", checks.LOOPS),
        (lambda text: re.sub(r"\d|X\d?", "", text), "Pay 1984 now", "Pay 1984 now", checks.PLACEHOLDERS),
        (lambda _: "", "Hello", "Hello", checks.LENGTH),
    ],
)
def test_what_no_attempt_gets_right_is_mended_and_reported(fake, model, text, expected, kind):
    fake.function = model
    translation, kinds = fake.line(text)
    assert translation == expected and kind in kinds


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["We climbed Mt. Hood, e.g. The North Face.", "It was cold."]),
        ("en", ["J. K. Rowling met the U.S. Army.", "We have plan B.", "It works in the U.S.", "The end."]),
        ("en", ['He said "Stop.', 'Go home."', "Use .NET, see Fig. 3 or approx. five.", "iPhones ring."]),
        ("en", ["It rained.", "5 people fell in 1984.", "Wait... what?", "Yahoo! is big."]),
        ("en", ["it is raining.", "really?", "take an umbrella"]),
        (
            "de",
            ["Das kostet 5 Euro inkl. Steuer.", "Es war der 100. Tag, z. B. Die Zeit.", "Es waren 100.", "Er ging."],
        ),
        ("fr", ["M. Dupont est là.", "Il pleut !", "« Viens », dit-il."]),
    ],
)
def test_sentences(language, sentences):
    assert split_sentences(" ".join(sentences), language) == sentences


def test_sentences_are_split_unless_that_is_turned_off(fake):
    fake.function = str.upper
    fake.line("It is raining. Take an umbrella.")
    fake.line("It is raining. Take an umbrella.", splits=False)
    assert fake.sources == ["It is raining.", "Take an umbrella.", "It is raining. Take an umbrella."]


@pytest.mark.parametrize("first_block", [1, 2, 64])
def test_a_translation_in_the_file_is_kept_and_is_context(fake, monkeypatch, first_block):
    monkeypatch.setattr(stream, "FIRST", first_block)
    monkeypatch.setattr(stream, "MOST", first_block)
    fake.function = str.upper
    segments = [["One."], Segment(["The lamp."], translation=["Die Lampe."]), ["It is."], Segment(["New."], 9, True)]
    assert [result.content for result in fake.results(*segments)] == [["ONE."], ["Die Lampe."], ["IT IS."], ["NEW."]]
    contexts = {source: (before[-1:], given[-1:]) for source, before, given in fake.seen}
    assert contexts == {"One.": ([], []), "It is.": (["The lamp."], ["Die Lampe."]), "New.": ([], [])}


def test_an_inflected_copy_of_a_stand_in_is_a_fault():
    masked = mask(Marked.of(["Ask ", Atom(None, "%s"), " now"]), {})
    assert [kind for kind, _ in checks.faults(masked, "Frag Xena und Xenas")] == [checks.PLACEHOLDERS]


def test_a_stand_in_is_no_part_of_a_word_of_the_source(fake):
    fake.line("Xenakis met %s")
    assert fake.sources == ["Xenakis met Yoko"]


@pytest.mark.parametrize(("translation", "kinds"), [("bekam %Xena", []), ("%Xena", [checks.LENGTH])])
def test_a_stand_in_is_neither_a_word_nor_a_placeholder(translation, kinds):
    masked = mask(Marked.of(["got %", Atom(None, "%s")]), {})
    assert [kind for kind, _ in checks.faults(masked, translation)] == kinds


@pytest.mark.parametrize("written", ["Frag Xena Xenas", "Frag XENA"])
def test_an_altered_stand_in_never_reaches_the_output(fake, written):
    fake.function = lambda _: written
    assert fake.line("Ask {name}") == ("Frag {name}", [checks.PLACEHOLDERS])

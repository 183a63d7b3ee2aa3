"""Which words are varied, and into what, on cases worked by hand."""

import pytest

from docfuse.errors import UserError
from docfuse.methods.revision.language import language_of, read_language
from docfuse.methods.revision.sites import edited
from docfuse.methods.revision.variation import find_sites, versions

GERMAN, FRENCH = language_of(("en", "de")), language_of(("en", "fr-CA"))


def offered(language, source, draft, context="The lamp fell."):
    sites = find_sites(language, source, [context], draft)
    return [edited(draft, variant.edits) for site in sites for variant in site.variants[1:]]


@pytest.mark.parametrize(
    ("source", "draft", "expected"),
    [
        ("It is broken.", "Es ist kaputt.", ["Er ist kaputt.", "Sie ist kaputt."]),
        ("Now it ’ s broken.", "Nun ist es kaputt.", ["Nun ist er kaputt.", "Nun ist sie kaputt."]),
        ("I saw it.", "Ich sah ihn.", ["Ich sah sie.", "Ich sah es."]),
        ("It is old.", "Das ist alt.", ["Er ist alt.", "Sie ist alt."]),
        ("I like its colour.", "Ich mag seine Farbe.", ["Ich mag ihre Farbe."]),
        ("You know it's old.", "Sie wissen, es ist alt.", ["Sie wissen, er ist alt.", "Sie wissen, sie ist alt."]),
        ("It protects you.", "Sie schützt Sie.", ["Er schützt Sie.", "Es schützt Sie."]),
        ("They paid for it.", "Sie zahlten dafür.", []),
        ("Think about it.", "Denken Sie darüber nach.", []),
        ("He paid for it.", "Er zahlte dafür.", []),
        ("It was raining.", "Es regnete.", []),
        ("There is an IT firm.", "Es gibt eine IT-Firma.", []),
        ("It is broken.", "", []),
        ("There is a crack in it.", "Es gibt einen Riss darin.", []),
        ("I put it in my house.", "Ich stellte das Ding in mein Haus.", []),
        ("Its price is to rise.", "Der Preis wird höher sein.", []),
    ],
)
def test_only_the_translation_of_the_pronoun_is_varied_and_in_its_case(source, draft, expected):
    assert offered(GERMAN, source, draft) == expected


@pytest.mark.parametrize(
    ("source", "draft", "expected"),
    [
        ("The young doctor left.", "Der junge Arzt ging.", ["Die junge Ärztin ging."]),
        ("Kim was a good teacher.", "Kim war ein guter Lehrer.", ["Kim war eine gute Lehrerin."]),
        ("The work of the artist.", "Das Werk des Künstlers.", ["Das Werk der Künstlerin."]),
        ("Kim spoke to the student.", "Kim sprach mit dem Studenten.", ["Kim sprach mit der Studentin."]),
        ("Kim worked as a painter.", "Kim arbeitete als Porträtmaler.", ["Kim arbeitete als Porträtmalerin."]),
        ("After graduating, Kim left.", "Nach seinem Abschluss ging Kim.", ["Nach ihrem Abschluss ging Kim."]),
        ("Kim met a teacher.", "Kim traf einen Lehrer.", []),
        ("Her teacher left.", "Ihr Lehrer ging.", []),
        ("The teachers left.", "Die Lehrer gingen.", []),
        ("I am a teacher.", "Ich bin Lehrer.", []),
        ("He is a teacher.", "Er ist Lehrer.", []),
        ("The president is a man.", "Der Präsident ist ein Mann.", []),
        ("The boy is a good student.", "Der Junge ist ein guter Student.", []),
        ("The artist met Kim's son.", "Der Künstler traf Kims Sohn.", ["Die Künstlerin traf Kims Sohn."]),
        ("Teachers and workers strike.", "Lehrer und Arbeitnehmer streiken.", []),
        ("Some 20 workers fell.", "Etwa 20 Arbeitnehmer fielen.", []),
        ("Many of the workers fell.", "Viele der Arbeitnehmer fielen.", []),
        ("The artist pays workers.", "Der Künstler bezahlt Arbeiter.", ["Die Künstlerin bezahlt Arbeiter."]),
        ("The error of the printer.", "Der Fehler des Druckers.", []),
    ],
)
def test_a_person_changes_gender_with_the_words_that_agree(source, draft, expected):
    assert offered(GERMAN, source, draft, "She lived in Rome.") == expected


def test_a_gender_is_offered_only_after_its_cue():
    sentence = "The teacher left.", "Die Lehrerin ging."
    assert "Der Lehrer ging." in offered(GERMAN, *sentence, "He lived in Rome.")
    assert offered(GERMAN, *sentence, "She lived in Rome.") == offered(GERMAN, *sentence) == []


@pytest.mark.parametrize(
    ("source", "draft", "expected"),
    [
        ("It is very old and beautiful.", "Il est très vieux et beau.", ["Elle est très vieille et belle."]),
        ("It was broken.", "Elle a été cassée.", ["Il a été cassé."]),
        ("It broke a glass.", "Il a cassé un verre.", ["Elle a cassé un verre."]),
        ("It is in Paris.", "Il est dans Paris.", ["Elle est dans Paris."]),
        ("Is it ready?", "Est-il prêt ?", ["Est-elle prête ?"]),
        ("If it is red.", "S'il est rouge.", ["Si elle est rouge."]),
        ("They are small.", "Ils sont petits.", ["Elles sont petites."]),
        ("I see it.", "Je le vois.", ["Je la vois."]),
        ("They were all sold.", "Ils étaient tous vendus.", ["Elles étaient toutes vendues."]),
        ("It broke.", "Il s'est cassé.", ["Elle s'est cassée."]),
        ("It was made here.", "Il a été fait ici.", ["Elle a été faite ici."]),
        ("It is beautiful.", "Elle est belle.", ["Il est beau."]),
        ("It needs water.", "Il faut de l'eau.", []),
        ("I bought it on Monday.", "Je l'ai acheté le lundi.", []),
        ("I put it on a table.", "Je l'ai mis sur la table.", []),
        ("The director is happy.", "Le directeur est heureux.", ["La directrice est heureuse."]),
    ],
)
def test_french_adjectives_and_spelling_follow(source, draft, expected):
    assert offered(FRENCH, source, draft, "She bought a lamp.") == expected


def test_a_gender_that_the_source_states_stays():
    assert offered(GERMAN, "The queen died.", "Die Königin starb.", "He was sad.") == []
    assert offered(FRENCH, "The actress is tired.", "L'actrice est fatiguée.", "He came in.") == []


def test_a_french_noun_after_a_preposition_contracts_it_and_leaves_the_predicate():
    sentence = "The voice of the singer was beautiful.", "La voix de la chanteuse était belle."
    assert offered(FRENCH, *sentence, "He came in.") == ["La voix du chanteur était belle."]


def test_judges_do_not_see_a_later_pronoun_that_is_still_undecided():
    draft = "Es ist alt und es ist rot."
    first, second = find_sites(GERMAN, "It is old and it is red.", ["A lamp."], draft)
    assert versions(draft, [], first, [second]) == ("Es ist alt und", "Er ist alt und", "Sie ist alt und")
    assert versions(draft, first.variants[2].edits, second, [])[2] == "Sie ist alt und sie ist rot."


def test_determiners_show_the_genders_that_a_pronoun_could_have():
    (site,) = find_sites(GERMAN, "It fell.", ["A lamp."], "Es fiel.")
    assert site.antecedents("Er stand auf der alten Brücke.") == {"feminine"}
    assert site.antecedents("Der Hund sah das Haus.") == {"masculine", "neuter"}
    assert site.antecedents("Die Häuser stehen, das weiß ich.") == set()


def test_a_file_of_ones_own_adds_a_pair(tmp_path):
    (tmp_path / "en-pl.yaml").write_text("pronouns: [{source: [it], forms: {subject: {m: on, f: ona, n: ono}}}]")
    polish = language_of(("en", "pl"), tmp_path / "en-pl.yaml")
    assert offered(polish, "It fell.", "Ono spada.") == ["On spada.", "Ona spada."]
    with pytest.raises(UserError, match="en-de and en-fr, but none for en-pl"):
        language_of(("en", "pl"))


PRONOUN = "source: [it], forms: {subject: {m: il, f: elle}}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "cannot read"),
        ("pronouns: [", "not valid YAML"),
        ("about: nothing", "nothing would be varied"),
        ("pronuons: []", "pronuons"),
        (f"pronouns: [{{{PRONOUN}, subject: nominative}}]", "'nominative' is none"),
        (f"pronouns: [{{{PRONOUN}, unmarked: [ce]}}]", "'ce' is not among"),
        (f"pronouns: [{{{PRONOUN}, unless: ['@ (']}}]", "pronouns.0.unless.0.*no regular expression"),
        (f"pronouns: [{{{PRONOUN}, unless: [rain]}}]", "lacks the @"),
        (f"{{lexicon: xx, pronouns: [{{{PRONOUN}}}]}}", "no word list for 'xx'"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    if text:
        (tmp_path / "own.yaml").write_text(text)
    with pytest.raises(UserError, match=rf"(?s)(?=.*own\.yaml).*{message}"):
        read_language(tmp_path / "own.yaml")

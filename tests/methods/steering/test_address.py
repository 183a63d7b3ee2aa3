"""Rewriting the form of address, against sentences that were written out in both forms."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docfuse.methods.steering.address import sites_for
from docfuse.methods.steering.formality import set_formality
from docfuse.methods.steering.language import language_of
from docfuse.methods.steering.lines import Document, Line

GERMAN = [
    ("Can you help me?", "Können Sie mir helfen?", "Kannst du mir helfen?"),
    ("You are late.", "Sie sind spät dran.", "Du bist spät dran."),
    ("Do you know where you live?", "Wissen Sie, wo Sie wohnen?", "Weißt du, wo du wohnst?"),
    ("I thank you for your time.", "Ich danke Ihnen für Ihre Zeit.", "Ich danke dir für deine Zeit."),
    ("Your account is locked.", "Ihr Konto ist gesperrt.", "Dein Konto ist gesperrt."),
    ("This is for you.", "Das ist für Sie.", "Das ist für dich."),
    ("We will call you.", "Wir rufen Sie an.", "Wir rufen dich an."),
    ("That will surprise you.", "Das wird Sie überraschen.", "Das wird dich überraschen."),
    ("Enter your name.", "Geben Sie Ihren Namen ein.", "Gib deinen Namen ein."),
    ("Sit down and read.", "Setzen Sie sich und lesen Sie.", "Setz dich und lies."),
    ("Imagine that.", "Stellen Sie sich das vor.", "Stelle dir das vor."),
    ("If you want, click here.", "Wenn Sie wollen, klicken Sie hier.", "Wenn du willst, klicke hier."),
    ("If you pay, you get it.", "Wenn Sie zahlen, erhalten Sie es.", "Wenn du zahlst, erhältst du es."),
    ("if you click Save", 'wenn Sie auf "Speichern" (oben) klicken', 'wenn du auf "Speichern" (oben) klickst'),
    ("You come and see.", "Sie kommen und sehen.", "Du kommst und siehst."),
    ("You can come and see.", "Sie können kommen und sehen.", "Du kannst kommen und sehen."),
    ("if you drive and sleep", "wenn Sie fahren und dann schlafen", "wenn du fährst und dann schläfst"),
    ("that you, if I go, stay", "dass Sie, wenn ich gehe, hier bleiben", "dass du, wenn ich gehe, hier bleibst"),
    ("You forgot to log in.", "Sie vergaßen, sich anzumelden.", "Du vergaßt, dich anzumelden."),
    ("You know he is glad.", "Sie wissen, dass er sich freut.", "Du weißt, dass er sich freut."),
    ("Fine, and you?", "Gut, und Sie?", "Gut, und du?"),
    ("Let us go.", "Lassen Sie uns gehen.", "Lass uns gehen."),
    ("Are you guys ready?", "Sind Sie bereit?", "Seid ihr bereit?"),
    ("I see both of you.", "Ich sehe Sie beide.", "Ich sehe euch beide."),
    # She and they.
    ("They know you.", "Sie kennen Sie.", "Sie kennen dich."),
    ("She likes your dog.", "Sie mag Ihren Hund.", "Sie mag deinen Hund."),
    ("Her dog likes you.", "Ihr Hund mag Sie.", "Ihr Hund mag dich."),
    ("You win. They lose.", "Sie gewinnen. Sie verlieren.", "Du gewinnst. Sie verlieren."),
    ("You help her.", "Sie helfen ihr.", "Du hilfst ihr."),
    ("It is broken.", "Sie ist kaputt.", "Sie ist kaputt."),
    ("I hope so.", "Ich frage und hoffe es.", "Ich frage und hoffe es."),
]
FRENCH = [
    ("Can you help me?", "Pouvez-vous m'aider ?", "Peux-tu m'aider ?"),
    ("You do not have it.", "Vous ne l'avez pas.", "Tu ne l'as pas."),
    ("You will listen.", "Vous écouterez.", "Tu écouteras."),
    ("You stay and listen.", "Vous restez et écoutez.", "Tu restes et écoutes."),
    ("You leave your keys.", "Vous laissez vos clés.", "Tu laisses tes clés."),
    ("I love you.", "Je vous aime.", "Je t'aime."),
    ("You are wrong.", "Vous vous trompez.", "Tu te trompes."),
    ("You are not going.", "Vous n'allez pas.", "Tu ne vas pas."),
    ("Click, please.", "Cliquez, s'il vous plaît.", "Clique, s'il te plaît."),
    ("Your appointment.", "Votre rendez-vous.", "Ton rendez-vous."),
    ("The tone is calm.", "Le ton est calme.", "Le ton est calme."),
]
# The TM chooses among these readings.
OPEN = [
    ("de", "People like you.", "Die Leute mögen Sie.", "Die Leute mögen dich."),
    ("fr", "With you.", "Avec vous.", "Avec toi."),
    ("fr", "Sit down.", "Asseyez-vous.", "Assieds-toi."),
]


class Judge:
    """Prefers one text by far, and has no opinion on any other."""

    def __init__(self, favourite=None):
        self.favourite = favourite

    def scores(self, questions):
        return [[20.0 * (text == self.favourite) for text in question.versions] for question in questions]


def rewritten(language, formality, *pairs, favourite=None):
    lines = [Line(*pair) for pair in pairs]
    set_formality([Document(lines, formality, {}, {})], language_of(("en", language)), Judge(favourite))
    return [line.text for line in lines]


@pytest.mark.parametrize(
    ("language", "source", "formal", "informal"), [*(("de", *row) for row in GERMAN), *(("fr", *row) for row in FRENCH)]
)
def test_rules_rewrite_each_form_as_the_other(language, source, formal, informal):
    assert rewritten(language, "informal", (source, formal), (source, informal)) == [
        informal.replace("Setz ", "Setze "),
        informal,
    ]
    assert rewritten(language, "formal", (source, formal), (source, informal)) == [formal, formal]


@pytest.mark.parametrize(("language", "source", "formal", "informal"), OPEN)
def test_the_judge_decides_what_rules_cannot(language, source, formal, informal):
    assert rewritten(language, "informal", (source, formal), favourite=informal) == [informal]


def test_a_noun_that_looks_like_an_imperative_stays_if_the_judge_says_so():
    assert rewritten("de", "formal", ("Question 3", "Frage 3"), favourite="Frage 3") == ["Frage 3"]


def test_french_keeps_vous_for_several_people_and_learns_nothing_from_it():
    pairs = [("Are you guys there?", "Êtes-vous là ?"), ("You know.", "Tu sais."), ("You see.", "Vous voyez.")]
    assert rewritten("fr", "consistent", *pairs) == ["Êtes-vous là ?", "Tu sais.", "Tu vois."]


def test_the_first_word_that_addresses_somebody_sets_the_form():
    pairs = [("They sing.", "Sie singen."), ("You know you win.", "Du weißt, Sie gewinnen."), ("For you.", "Für Sie.")]
    assert rewritten("de", "consistent", *pairs) == ["Sie singen.", "Du weißt, du gewinnst.", "Für dich."]


@given(
    language=st.sampled_from(["de", "fr"]),
    form=st.sampled_from(["formal", "informal", "consistent"]),
    words=st.lists(st.sampled_from(sorted({word for row in GERMAN + FRENCH for word in " ".join(row[1:]).split()}))),
    source=st.sampled_from(["", "?", *(row[0] for row in GERMAN)]),
)
@settings(max_examples=200)
def test_in_any_jumble_of_words_no_two_sites_overlap(language, form, words, source):
    text = " ".join(words)
    rewritten(language, form, (source, text))
    sites = sites_for(language_of(("en", language)), source, text, "formal" if form == "formal" else "informal")
    for choice in (0, -1):
        edits = sorted(edit for site in sites for edit in site[choice].edits)
        assert all(first.end <= second.start for first, second in pairwise(edits))

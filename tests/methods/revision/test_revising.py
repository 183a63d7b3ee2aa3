"""The order of judging, the record of changes, and fitting, with a TM and judges whose answers are known."""

import math
import random

import pytest

from docfuse.errors import UserError
from docfuse.methods.revision import gate
from docfuse.methods.revision.contrastive import contrast
from docfuse.methods.revision.drafting import draft_documents
from docfuse.methods.revision.fitting import fit
from docfuse.methods.revision.language import language_of
from docfuse.methods.revision.logit import Choice, fit_logit
from docfuse.methods.revision.questions import Question, ask
from docfuse.methods.revision.reviser import Reviser
from docfuse.search.requests import Request
from docfuse.testsets.passages import Passage

GERMAN = language_of(("en", "de"))
DRAFTS = {
    "The lamp fell.": "Die Lampe fiel.",
    "The table fell.": "Der Tisch fiel.",
    "Hello.": "Hallo.",
    "It is old.": "Es ist alt.",
    "It is old and it is red.": "Es ist alt und es ist rot.",
    "": "",
}
WEIGHTS = {"change": -1.0, "tm gain": 1.0}
GATES = gate.Gates(judges=["tm"], pronoun=WEIGHTS, person=WEIGHTS, contrast=WEIGHTS)


class Agreeing:
    """Gives 3 nats for each pronoun with the gender of the first word of the sentence before."""

    def __init__(self):
        self.batches = []

    def scores(self, questions):
        self.batches.append(sum(bool(question.target_context) for question in questions))
        firsts = [" ".join(question.target_context[-1:]).partition(" ")[0] for question in questions]
        wanted = [{"Die": "sie", "Sie": "sie", "Der": "er", "Er": "er"}.get(first) for first in firsts]
        pairs = zip(questions, wanted, strict=True)
        return [[3.0 * text.lower().split().count(word) for text in question.versions] for question, word in pairs]


def drafter(sources):
    return [DRAFTS[source] for source in sources]


def revise(requests, judge=None, gates=GATES, caution=0.0, context=2):
    return Reviser({"tm": judge or Agreeing()}, gates, caution).revise(
        draft_documents(requests, drafter, GERMAN, context)
    )


def last(*source, **settings):
    return revise([Request(source)], **settings)[0][-1]


def test_a_sentence_is_judged_after_the_revised_one_before_it():
    assert last("The lamp fell.", "It is old.", "", "It is old.").text == "Sie ist alt."


def test_a_draft_stays_without_context_or_enough_evidence():
    assert last("It is old.").text == last("Hello.", "It is old.").text == "Es ist alt."
    assert last("The lamp fell.", "It is old.", context=0).text == "Es ist alt."
    assert last("The lamp fell.", "It is old.", caution=1).text == "Es ist alt."


def test_the_record_places_each_changed_word_in_both_texts():
    sentence = last("Hello.", "Hello.", "The lamp fell.", "It is old and it is red.")
    assert (sentence.draft, sentence.text) == ("Es ist alt und es ist rot.", "Sie ist alt und sie ist rot.")
    assert sentence.target_context == ["Hallo.", "Die Lampe fiel."]
    words = [(word.old, word.new, word.draft_span, word.span) for each in sentence.changes for word in each.words]
    assert words == [("Es", "Sie", (0, 2), (0, 3)), ("es", "sie", (15, 17), (16, 19))]
    assert sentence.changes[0].opinions == {"tm": (3, 0)}
    assert sentence.changes[0].log_odds == pytest.approx(math.asinh(3) - 1)


def test_sites_that_do_not_depend_on_each_other_share_a_batch():
    judge = Agreeing()
    source = ["The lamp fell.", "It is old.", "Hello.", "The table fell.", "It is old.", "It is old."]
    (document,) = revise([Request(source)], judge)
    assert [document[place].text for place in (1, 4, 5)] == ["Sie ist alt.", "Er ist alt.", "Er ist alt."]
    assert [size for size in judge.batches if size] == [2, 1]


class Erratic:
    """Gives each question scores of its own, which are now and then extreme, and counts the questions."""

    def __init__(self, name):
        self.name, self.asked = name, []

    def scores(self, questions):
        self.asked += questions
        draws = [random.Random(f"{self.name} {question}") for question in questions]
        pairs = zip(draws, questions, strict=True)
        return [[-draw.random() * draw.choice([3, 30, 5000]) for _ in question.versions] for draw, question in pairs]


@pytest.mark.parametrize("caution", [-1, 0, 2])
def test_skipping_judges_changes_no_decision(caution):
    source = random.Random(0).choices(list(DRAFTS), k=200)
    judges = {name: Erratic(name) for name in ("tm", "masked_lm")}
    gates, expected = gate.read_weights().of(judges), []
    for sentence in draft_documents([Request(source)], drafter, GERMAN, 2)[0]:
        changes = []
        while sentence.sites:
            question, site = sentence.question(), sentence.sites.pop(0)
            (opinions,) = ask(judges, [question])
            place, odds = gate.choose(gates.pronoun, gate.candidates(site, question, opinions), caution)
            sentence.edits += site.variants[place].edits
            changes += [(opinions[place], odds)] * bool(place)
        expected.append((sentence.text, changes))
    (document,) = Reviser(judges, gates, caution).revise(draft_documents([Request(source)], drafter, GERMAN, 2))
    assert [(each.text, [(c.opinions, c.log_odds) for c in each.changes]) for each in document] == expected
    assert any(changes for _, changes in expected)


def test_a_site_that_cannot_change_is_not_judged_without_its_context():
    judge = Erratic("tm")
    assert last("The lamp fell.", "It is old.", judge=judge, caution=20).text == "Es ist alt."
    assert [question.target_context for question in judge.asked] == [("Die Lampe fiel.",)]


def test_given_translations_are_the_context_and_unneeded_context_is_not_drafted():
    given = Request(["Not in the TM.", "It is old."], context=1, given=["Der Tisch fiel."])
    unneeded = Request(["Not in the TM.", "Hello."], context=1)
    assert [document[-1].text for document in revise([given, unneeded])] == ["Er ist alt.", "Hallo."]


def test_contrastive_scores_do_not_depend_on_which_version_is_the_reference():
    texts, weights = ("Sie ist alt.", "Er ist alt.", "Es ist alt."), WEIGHTS | {"no antecedent": -1}
    questions = [Question("It is old.", each, ("",), ("Die Lampe fiel.",)) for each in (texts, texts[::-1])]
    assert contrast({"tm": Agreeing()}, weights, GERMAN, questions) == [[0, -4, -4], [0, 0, 4]]


def test_the_logit_of_one_feature_is_the_log_odds_of_the_counts():
    choices = [Choice([{}, {"x": 1.0}], right) for right in [1] * 30 + [0] * 10]
    assert fit_logit(choices, 1e-9)["x"] == pytest.approx(math.log(3))


def challenge(context, right, *wrong):
    return Passage(
        ["It is old."], [f"{right} ist alt."], [context], [DRAFTS[context]], [f"{w} ist alt." for w in wrong]
    )


def test_fitting_learns_to_change_but_never_at_the_cost_of_ordinary_text():
    items = [challenge("The lamp fell.", "Sie", "Er", "Es"), challenge("The table fell.", "Er", "Sie", "Es")] * 30
    harmless = [Passage(["Hello.", "It is old."], ["Hallo.", "Das ist alt."])] * 20
    harmed = [Passage(["The lamp fell.", "It is old."], ["Die Lampe fiel.", "Es ist alt."])] * 5
    for ordinary, expected in ((harmless, "Sie ist alt."), (harmed, "Es ist alt.")):
        gates = fit(items + ordinary, drafter, {"tm": Agreeing()}, GERMAN, 2).of(["tm"])
        assert last("The lamp fell.", "It is old.", gates=gates).text == expected
        assert last("Hello.", "It is old.", gates=gates).text == "Es ist alt."
        assert gates.person == gate.read_weights().of(["tm"]).person
    with pytest.raises(UserError, match="only 2 pronouns and people"):
        fit(items[:2], drafter, {"tm": Agreeing()}, GERMAN, 2)


def test_a_document_lm_shares_the_masked_lms_built_in_weights():
    weights = gate.read_weights()
    fitted = weights.of(["tm", "masked_lm"]).pronoun["masked_lm in context"]
    assert weights.of(["tm", "lm"]).pronoun["lm in context"] == fitted
    shared = weights.of(["tm", "masked_lm", "lm"]).pronoun
    assert shared["lm in context"] == shared["masked_lm in context"] == fitted / 2


def test_weights_that_are_missing_or_newer_are_refused(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        gate.read_weights(tmp_path)
    (tmp_path / gate.WEIGHTS_FILE).write_text('{"format_version": 99}')
    with pytest.raises(UserError, match="update docfuse"):
        gate.read_weights(tmp_path)

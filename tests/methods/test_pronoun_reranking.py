from functools import partial

from docfuse.api import BeamSettings, Request, Translator, load_system
from docfuse.methods import pronoun_reranking
from docfuse.search.forced import make_example, sentence_scores
from docfuse.testsets.word_lists import load_word_lists

candidates = partial(pronoun_reranking.candidates, lists=load_word_lists().rerank)


def test_pronoun_candidates():
    assert candidates("It is old.", "Sie ist alt.") == ["Sie ist alt.", "Er ist alt.", "Es ist alt."]
    assert candidates("He is old.", "Er ist alt.") == ["Er ist alt."]
    assert candidates("Do you want it?", "Wollen Sie es?") == ["Wollen Sie es?", "Wollen Sie er?", "Wollen Sie sie?"]
    assert len(candidates("it, it", "erst es, dann er")) == 9
    assert len(candidates("it", "es " * 9)) == 81


def test_reranking_goes_left_to_right_on_the_reranked_text(models):
    class Fixed(Translator):
        def drafts(self, requests):
            return [["Der Hut.", "Es ist alt.", "Es war neu."] for _ in requests]

    lm, source, expected = load_system(None, models["lm"]), ["The hat.", "It is old.", "It was new."], ["Der Hut."]
    for rest in ("ist alt.", "war neu."):
        options = [f"{pronoun} {rest}" for pronoun in ("Es", "Er", "Sie")]
        scores = sentence_scores(lm, [make_example(lm.models, [""], [*expected, option]) for option in options])
        expected.append(options[scores.index(max(scores))])
    translator = Fixed(load_system(models["tm"], models["lm"], method="pronoun-reranking"), BeamSettings())
    assert list(translator.translate([Request(source), Request(source, 2)])) == [expected, expected[2:]]
    assert expected[1:] != ["Es ist alt.", "Es war neu."]

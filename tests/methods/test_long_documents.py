"""Methods and steering on long documents, against loops that go sentence by sentence."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docfuse.api import Context, Request, Translator, load_system
from docfuse.methods import METHODS, pronoun_reranking
from docfuse.methods.steering import chained, repeats
from docfuse.methods.steering.redrafting import Redrafter
from docfuse.search import forced
from hashing import SHORT, document, hashing, outcome

NOUNS = ["lamp", "dog", "hat", "table", "window", "garden", "letter", "bridge"]
TEXTS = ["Sie gewinnen.", "Du siehst.", *(f"Es ist {word}." for word in ("alt", "neu", "hier", "gut", "da", "so"))]


def story(seed, size, addressing=0.2):
    rng = random.Random(seed)
    subjects = ("You see" if rng.random() < addressing else "It is" for _ in range(size))
    return [f"{subject} the {rng.choice(NOUNS)}, {rng.randrange(99)}." for subject in subjects]


@pytest.fixture(scope="module")
def fused(models):
    return load_system(models["tm"], models["lm"], models["ilm"], "1,0.8,0.3")


@pytest.fixture(scope="module")
def steered(fused):
    """Gives the system with settings to steer by. A noun's translation is its first sentence's last word."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(repeats, "_translations", lambda _, uses, __: {use: use.text.split()[-1][:-1] for use in uses})
        patch.setattr(Redrafter, "holding", lambda _, words, __: {n: f"{n.text} {w[0]}." for n, w in words.items()})
        patch.setattr(Redrafter, "scores", lambda _, asked: [list(map(len, each.versions)) for each in asked])
        yield lambda **setup: replace(fused, setup=fused.setup.model_copy(update=setup))


def steered_in_order(translator, request):
    done, before, settled = [], list(request.given), dict(request.settled)
    for place in range(request.context, len(request.source)):
        kept = min(place, translator.context)
        fixed = {kept: request.fixed[place]} if place in request.fixed else {}
        piece = Request(request.source[place - kept : place + 1], kept, given=before[place - kept :], fixed=fixed)
        pieces = [replace(piece, settled=settled)]
        ((sentence,),) = translator.steered(pieces, list(translator.unsteered(pieces)))
        done.append(sentence)
        before.append(sentence.as_context())
        settled = settled | sentence.settles
    return done


@settings(max_examples=30)
@given(
    seed=st.integers(0, 999),
    sizes=st.lists(st.sampled_from([60, 25, 1, 0]), min_size=1, max_size=2),
    formality=st.sampled_from(["consistent", "consistent", "informal"]),
    terms=st.booleans(),
    share=st.sampled_from([0.1, 0, 0.5, 1]),
    corrections=st.sampled_from([3, 0.2, 0]),
)
def test_steering_in_parts_changes_no_result(steered, seed, sizes, formality, terms, share, corrections):
    system, asked = steered(formality=formality, consistent_terms=terms), []
    for number, size in enumerate(sizes):
        given = TEXTS[2:4] if size > 1 and seed % 2 else []
        fixed = {size // 2: "Es ist schön."} if size > 1 else {}
        asked.append(Request(story(seed + number, size), len(given), given=given, fixed=fixed))

    def make(**options):
        return hashing(system, share, 200, texts=TEXTS, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chained, "_MOST_CORRECTIONS", corrections)
        found = outcome(make, asked)
    assert found == outcome(lambda **options: in_order(make(guesses=False, **options)), asked)


def in_order(translator):
    translator.sentences = lambda requests: (steered_in_order(translator, request) for request in requests)
    return translator


@pytest.mark.parametrize(
    "setup", [{"formality": "formal"}, {"formality": "consistent"}, {"consistent_terms": True}], ids=str
)
def test_a_steered_document_takes_few_steps_and_few_more_searches(steered, setup):
    asked = [Request(story(1, 300, addressing=0.1))]
    fast, plain = (hashing(steered(**setup), 0.1, 116, texts=TEXTS, guesses=each) for each in (True, False))
    (found,) = fast.sentences(asked)
    assert [found] == list(plain.sentences(asked)) and any(sentence.changed() for sentence in found)
    assert len(fast.beams.batches) < len(plain.beams.batches) / 4
    assert len(fast.beams.searched) < (2 if "consistent_terms" in setup else 1.4) * 300


@settings(max_examples=25)
@given(seed=st.integers(0, 999), size=st.sampled_from([150, 30, 1]), share=st.sampled_from([0.1, 0, 1]))
def test_pronouns_are_chosen_in_parts_as_they_are_in_order(reranking, seed, size, share):
    def score(example):
        whole = hash((example.prompt.context, example.target))
        return whole % 997 if hash(example.prompt.context) % 100 < 100 * share else hash(example.target) % 997

    source = story(seed, size, addressing=0.4)
    translator = hashing(reranking, 0, 64, texts=TEXTS)
    (drafts,), expected = translator.drafts([Request(source)]), []
    for line, draft in zip(source, drafts, strict=True):
        options = pronoun_reranking.candidates(line, draft, reranking.words.rerank)
        examples = {text: forced.make_example(reranking.judge.models, [line], [*expected, text]) for text in options}
        expected.append(max(options, key=lambda text, examples=examples: score(examples[text])))
    rounds = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(forced, "sentence_scores", lambda _, asked: rounds.append(asked) or list(map(score, asked)))
        found, _ = translator.translate([Request(source), Request(["Hello."])])
    assert found == expected
    if size == 150 and share < 1:
        assert expected != drafts and len(rounds) < 25


@pytest.fixture(scope="module")
def reranking(models):
    return load_system(models["tm"], models["lm"], method="pronoun-reranking")


@pytest.mark.parametrize("kind", METHODS)
def test_every_method_translates_a_long_document_as_it_does_in_order(models, kind):
    """A TM that reads its own output makes a chain even of a method's drafts."""
    method = {"kind": kind} | {
        "doc-repair": {"model": str(models["tm_doc"])},
        "noisy-channel": {"backward": str(models["tm"])},
    }.get(kind, {})
    tm = models["tm" if kind in ("nbest", "noisy-channel") else "tm_doc"]
    lm = None if kind in ("plain", "doc-repair") else models["lm"]
    system = load_system(tm, lm, scales="1,0.8,0" if kind in ("fusion", "nbest") else None, method=method)
    search, asked = SHORT.model_copy(update={"context": Context(strategy="own-output")}), [Request(document(5, 20))]
    fast, plain = (list(Translator(system, search, 400, guesses=each).translate(asked)) for each in (True, False))
    assert fast == plain

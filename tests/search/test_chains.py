"""Long documents and streams, against going sentence by sentence."""

import random
from itertools import count, islice, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docfuse.api import Context, Request, Translator, load_system
from docfuse.search import requests as chunking
from hashing import SHORT, document, hashing, outcome
from support import random_models


@pytest.fixture(scope="module")
def fused(models):
    return load_system(models["tm"], models["lm"], models["ilm"], "1,0.8,0.3")


@pytest.fixture(scope="module")
def cramped(tmp_path_factory, vocabulary):
    """Systems with so few positions that lines and contexts are often cut."""
    own = random_models(tmp_path_factory.mktemp("cramped"), vocabulary, max_positions=18)
    roles = [("tm", own["lm"]), ("tm_doc", own["lm"]), ("tm", "cache")]
    return [load_system(own[tm], lm, own["ilm"], "1,0.8,0.3") for tm, lm in roles]


@st.composite
def requests(draw):
    rng, size = random.Random(draw(st.integers(0, 999))), draw(st.sampled_from([0, 1, 7, 40, 120]))
    source = [line if rng.random() < 0.9 else rng.choice(["", line * 6]) for line in document(rng.random(), size)]
    context = min(size, draw(st.sampled_from([0, 1, 5])))
    fixed = {place: "ist alt" for place in range(context, size) if rng.random() < 0.02}
    known = document(1, draw(st.sampled_from([0, context])))
    return Request(source, context, given=known, reference=document(2, size), following=["It is"], fixed=fixed)


@settings(max_examples=50)
@given(
    asked=st.lists(requests(), min_size=1, max_size=4),
    system=st.integers(0, 2),
    strategy=st.sampled_from([None, "own-output", "own-output", "last-sentence", "full-segment", "reference"]),
    target=st.sampled_from([None, None, 1, 0]),
    share=st.sampled_from([0, 0.1, 0.5, 1]),
    size=st.sampled_from([2, 8, 200]),
    portion=st.sampled_from([1, 5000]),
)
def test_guessing_changes_no_result(cramped, asked, system, strategy, target, share, size, portion):
    search = SHORT.model_copy(update={"context": Context(strategy=strategy, target=target)})

    def make(size, **options):
        return hashing(cramped[system], share, size, search, **options)

    expected = outcome(make, asked, size=1, guesses=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunking, "_CHUNK_SENTENCES", portion)
        assert outcome(make, asked, size=size) == expected


@pytest.mark.parametrize("share", [0.2, 1])
def test_each_search_reads_the_true_translations_before_it(fused, share):
    (lines,) = hashing(fused, share, 64).search([Request(document(0, 200))])
    targets = [found.target for (found,) in lines]
    assert [found.prompt.context for (found,) in lines] == [tuple(targets[max(0, n - 2) : n]) for n in range(200)]


@pytest.mark.parametrize(
    ("tm", "lm", "method", "size"),
    [
        ("tm", "lm", "fusion", 30),
        ("tm_doc", "lm", "fusion", 30),
        ("tm", "cache", "fusion", 40),
        ("tm", "lm", "nbest", 30),
    ],
)
def test_real_searches_come_out_as_they_do_in_order(models, tm, lm, method, size):
    system = load_system(models[tm], models.get(lm, lm), models["ilm"], "1,0.8,0.3", method=method)
    context = Context(strategy="own-output", target=5)
    search, asked = SHORT.model_copy(update={"context": context}), [Request(document(3, size))]
    fast, plain = (Translator(system, search, 400, keeps_all=True, guesses=each) for each in (True, False))
    found, expected = ([line[0] for line in next(each.search(asked))] for each in (fast, plain))
    assert_same_searches(found, expected)
    assert fast.beams.evaluated["tm"] > plain.beams.evaluated["tm"]  # so it did guess
    alone = plain.search(Request([line]) for line in asked[0].source)
    assert [each.target for each in expected] != [found.target for ((found,),) in alone]


def assert_same_searches(found, expected):
    assert [each.prompt for each in found] == [each.prompt for each in expected]
    lists = [[other for each in own for other in (each.best, *each.best.alternatives)] for own in (found, expected)]
    assert [each.sentences for each in lists[0]] == [each.sentences for each in lists[1]]
    assert [each.score for each in lists[0]] == pytest.approx([each.score for each in lists[1]], abs=1e-4)


def work(translator, *documents):
    """The searches and the steps that some documents take."""
    beams = translator.beams
    searches, steps = len(beams.searched), len(beams.batches)
    list(translator.translate(map(Request, documents)))
    return len(beams.searched) - searches, len(beams.batches) - steps


@pytest.mark.parametrize("sizes", [[1000], [700, 200, 60, 40]])
def test_long_documents_take_few_steps_and_few_more_searches(fused, sizes):
    documents = [document(size, size) for size in sizes]
    (searches, steps), plain = (work(hashing(fused, 0.1, 116, guesses=each), *documents) for each in (True, False))
    assert searches < 1.2 * plain[0] and steps < plain[1] / 15


def test_documents_that_fill_the_batch_are_not_cut(fused):
    documents = [["It is old", *document(seed, 30)] for seed in range(40)]
    assert work(hashing(fused, 0.1, 32), *documents) == work(hashing(fused, 0.1, 32, guesses=False), *documents)


def test_guesses_that_never_agree_cost_little_and_then_stop(fused):
    translator, lines = hashing(fused, 1, 116), document(0, 600)
    (searches, steps), plain = work(translator, lines), work(hashing(fused, 1, 116, guesses=False), lines)
    assert plain[0] < searches < 2.6 * plain[0] and steps < 1.01 * plain[1]
    assert work(translator, lines) == plain


def test_progress_moves_evenly_through_a_long_document(fused):
    told = []
    translator = hashing(fused, 0.1, 116, progress=lambda more: told.append((len(translator.beams.batches), more)))
    steps = work(translator, document(0, 600))[1]
    assert sum(more for _, more in told) == 600
    assert 150 < sum(more for step, more in told if step <= steps / 2) < 450


@pytest.fixture
def small_portions(monkeypatch):
    monkeypatch.setattr(chunking, "_CHUNK_SENTENCES", 100)


@pytest.mark.usefixtures("small_portions")
@pytest.mark.parametrize("is_chained", [False, True])
def test_an_endless_stream_keeps_the_batch_full_and_reads_little_ahead(models, fused, is_chained):
    translator, numbers = hashing(fused if is_chained else load_system(models["tm"]), 0.1, 8), count()
    results = translator.translate(Request(document(seed, 1 + seed % 9, most=12)) for seed in numbers)
    assert [len(lines) for lines in islice(results, 300)] == [1 + seed % 9 for seed in range(300)]
    assert next(numbers) < 300 + 3 * 22  # documents of about five sentences
    assert min(map(len, translator.beams.batches)) == 8


def test_independent_sentences_are_searched_by_length(models):
    translator = hashing(load_system(models["tm"]), 0, 8)
    work(translator, *(document(seed, 10, most=30) for seed in range(30)))
    lengths = [len(prompt.source[-1]) for prompt in translator.beams.searched]
    assert lengths == sorted(lengths, reverse=True)


@pytest.mark.usefixtures("small_portions")
def test_two_streams_can_share_a_translator(fused):
    translator = hashing(fused, 0.5, 4)
    first, second = ([Request(document(seed, 1 + seed % 20)) for seed in range(n, n + 30)] for n in (0, 100))
    expected = [list(translator.translate(each)) for each in (first, second)]
    pairs = list(zip(translator.translate(first), translator.translate(second), strict=True))
    assert pairs == list(zip(*expected, strict=True))
    twice = list(translator.translate(map(Request, expected[0])))
    assert list(translator.translate(map(Request, translator.translate(first)))) == twice


def test_a_stream_that_is_abandoned_leaves_the_next_one_right(fused):
    translator, asked = hashing(fused, 0.5, 4), [Request(document(size, size)) for size in (1, 30, 30)]
    next(translator.translate(asked))
    assert translator.beams.prompts
    assert list(translator.translate(asked[::-1])) == list(hashing(fused, 0.5, 1).translate(asked[::-1]))


def test_a_halved_batch_grows_back(models):
    system, asked = load_system(models["tm"]), [Request(document(0, 1500, most=30))]
    translator = hashing(system, 0, 16, memory=lambda step: 5 if step < 20 else 16)
    assert list(translator.translate(asked)) == list(hashing(system, 0, 16).translate(asked))
    assert max(map(len, translator.beams.batches[5:100])) == 4
    assert translator.batch_size == 16


def test_a_batch_that_cannot_grow_tries_ever_more_rarely(models):
    translator = hashing(load_system(models["tm"]), 0, 8, memory=lambda step: 4)
    work(translator, document(0, 1500, most=30))
    failures = [step for step, batch in enumerate(translator.beams.batches) if len(batch) > 4]
    waits = [later - earlier for earlier, later in pairwise(failures)]
    assert len(waits) > 1 and all(later > 1.5 * earlier for earlier, later in pairwise(waits))

import math
import shutil
from collections import Counter

import pytest
import torch

from docfuse.api import BeamSettings, Context, Request, Translator, load_system, translate
from docfuse.files import read_json, write_json
from docfuse.metrics.base import Segments
from docfuse.metrics.cohesion import consistency
from docfuse.models.scorer import Prompt
from docfuse.search.forced import Example, force, sentence_scores
from docfuse.search.sampling import draw
from docfuse.search.system import System
from support import beam_search

SETTINGS = BeamSettings(beam=3, max_length_ratio=1, max_length_extra=3)
DOCUMENT = ["Here is my lamp.", "Hello!", "It is old.", "We had to laugh.", "Where is the hat?"]


def test_samples_follow_the_tempered_distribution(models, vocabulary):
    system, source = load_system(models["tm"]), tuple(vocabulary.encode("Hello!"))
    logits = force(system.models, [Example(Prompt((source,)), ())])[0]["tm"].logits[0, 0] / 0.5 + system.barred
    logits[vocabulary.symbols.eos] = -torch.inf
    share, token = logits.softmax(dim=0).max(dim=0)
    firsts = Counter(ids[0] for ids in draw(system, [source] * 600, 0.5, torch.Generator().manual_seed(1)))
    assert firsts[int(token)] / 600 == pytest.approx(float(share), abs=0.06)


def test_the_cache_is_a_distribution_and_search_gives_the_forced_score(models, vocabulary):
    system = load_system(models["tm"], "cache", models["ilm"], "1,0.7,0.7")
    source, lamp = tuple(vocabulary.encode("It is old.")), tuple(vocabulary.encode("Hier ist meine Lampe."))
    prompts = [Prompt((source,), context) for context in ((lamp,), (), (lamp, lamp[:2]))]
    for prompt, best in zip(prompts, beam_search(system, prompts, SETTINGS), strict=True):
        example = Example(prompt, best.sentences[0])
        assert sentence_scores(system, [example])[0] / len(example) == pytest.approx(best.score, abs=1e-3)
    cache, background = (force(system.models, [Example(prompts[0], lamp)])[0][r].logits[0] for r in ("lm", "ilm"))
    first = 0.9 * background.softmax(dim=-1)[0, lamp[0]] + 0.1 * (1 / 4 + 1) / 2  # of four words; of one beginning
    assert float(cache[0, lamp[0]].exp()) == pytest.approx(float(first), rel=1e-4)
    assert cache.exp().sum(dim=-1) == pytest.approx(torch.ones(len(lamp) + 1), abs=1e-4)


def test_the_cache_makes_a_planted_term_consistent(models, vocabulary):
    """A TM whose slight preference between two synonyms depends on the sentence."""
    synonyms = [vocabulary.encode(word)[0] for word in ("Lampe", "Hut")]
    fused = load_system(models["tm"], "cache", models["ilm"], "1,0.5,0.5")

    class Planted(torch.nn.Module):
        def __init__(self, scale):
            super().__init__()
            self.scale = scale

        def forward(self, step):
            wavering = torch.full_like(step.tm.log_probs, -math.inf)
            wavering[..., synonyms[0]], wavering[..., synonyms[1]] = 0, 0.5 * (9 * step.tm.hidden[..., 0]).sin()
            wavering[..., vocabulary.symbols.eos] = -50
            return step.normalise(wavering + self.scale * (step.lm.log_probs - step.ilm.log_probs))

    source = [f"lamp {'of the ' * number}" for number in range(12)]

    def measured(scale):
        settings = BeamSettings(beam=1, max_length_ratio=0, max_length_extra=1)
        (lines,) = Translator(System(fused.models, Planted(scale)), settings).translate([Request(source)])
        links = [[(0, 0)]] * len(lines)
        return consistency(Segments(lines, [lines], source, hypothesis_links=links, reference_links=links)).value

    assert measured(0) < 70 and measured(0.5) == 100


def searches(models, tm, **context):
    system = load_system(models[tm], models["lm"], models["ilm"], "1,0.8,0.3")
    translator = Translator(system, SETTINGS.model_copy(update={"context": Context(**context)}))
    (lines,) = translator.search([Request(DOCUMENT, reference=["Hut", "Lampe", "Hut", "Lampe", "Hut"])])
    return [found for (found,) in lines]


@pytest.mark.parametrize(
    ("tm", "context", "shapes"),
    [
        ("tm", {}, "101 111 121 121 121"),
        ("tm", {"target": 1}, "101 111 111 111 111"),
        ("tm", {"strategy": "last-sentence"}, "101 111 121 121 121"),
        ("tm", {"strategy": "full-segment"}, "101 111 121 101 111"),
        ("tm_doc", {}, "101 202 303 303 303"),
        ("tm_doc", {"source": 1, "target": 1}, "101 202 202 202 202"),
        ("tm_doc", {"source": 0, "target": 0}, "101 101 101 101 101"),
        ("tm_doc", {"strategy": "own-output"}, "101 211 321 321 321"),
        ("tm_doc", {"strategy": "full-segment"}, "303 303 303 302 302"),
    ],
)
def test_each_strategy_reads_and_writes_its_sentences(models, tm, context, shapes):
    """For each search: source sentences, given target sentences, and sentences translated."""
    prompts = [found.prompt for found in searches(models, tm, **context)]
    assert " ".join(f"{len(p.source)}{len(p.context)}{p.sentences}" for p in prompts) == shapes


def test_the_context_is_whose_the_strategy_says(models, vocabulary):
    own, oracle = (searches(models, "tm_doc", strategy=name) for name in ("own-output", "reference"))
    assert own[4].prompt.context == (own[2].target, own[3].target)
    assert list(map(vocabulary.decode, oracle[4].prompt.context)) == ["Hut", "Lampe"]
    afresh = searches(models, "tm", strategy="last-sentence")[4].prompt.context[0]
    assert afresh == searches(models, "tm", target=0)[2].target


def test_a_window_that_gets_less_target_context_reads_as_at_a_documents_start(models, tmp_path):
    shutil.copytree(models["tm_doc"], tmp_path / "tm")
    manifest = read_json(tmp_path / "tm/manifest.json")
    write_json(tmp_path / "tm/manifest.json", manifest | {"window": {"source": 2, "target": 2}})
    settings = dict(SETTINGS) | {"context": Context(target=0)}
    system = load_system(tmp_path / "tm")
    alone = [lines[0] for lines in translate(system, [[line] for line in DOCUMENT], **settings)]
    assert list(translate(system, [DOCUMENT], **settings)) == [alone]

"""A document TM whose positions begin anew in each sentence."""

import pytest
import torch

import plain
from docfuse.models.ensemble import load_ensemble
from docfuse.models.manifest import Sentences, read_manifest
from docfuse.models.native.folder import load_model
from docfuse.models.native.sentence_positions import SentencePositions
from docfuse.models.scorer import Prompt
from docfuse.search.settings import BeamSettings, StaticScales
from docfuse.search.system import assemble
from support import BACKENDS, backend, beam_search, second_step


@pytest.fixture(scope="module")
def folder(tmp_path_factory, models):
    return second_step(tmp_path_factory.mktemp("warm") / "model", models["tm"])


def test_a_separator_ends_a_source_sentence_and_begins_a_target_sentence():
    positions, tokens = SentencePositions(Sentences(later=2, separator=4), 8), torch.tensor([[9, 9, 4, 9, 4, 9, 9]])
    assert positions.places(tokens, is_target=False)[0].T.tolist() == [[0, 0, 0, 1, 1, 2, 2], [0, 1, 2, 0, 1, 0, 1]]
    assert positions.places(tokens, is_target=True)[0].T.tolist() == [[0, 0, 1, 1, 2, 2, 2], [0, 1, 0, 1, 0, 1, 2]]


def test_before_training_it_translates_a_single_sentence_as_its_tm(folder, models):
    found = (plain.next_log_probs(load_model(each), [2, 30, 31], [20, 21, 2]) for each in (folder, models["tm"]))
    torch.testing.assert_close(*found)
    assert read_manifest(folder).format_version == 2
    assert read_manifest(folder).parameters == sum(each.numel() for each in load_model(folder).network.parameters())


@pytest.mark.parametrize("name", [*BACKENDS, "replayed"])
def test_search_is_the_plain_one_with_given_and_with_generated_context(folder, models, name):
    source, context = ((20, 21, 22), (23,), (24, 25)), ((30,), (31, 32, 33))
    prompts = [
        Prompt(source, context),
        Prompt(source, sentences=3),
        Prompt(source[2:]),
        Prompt(source[1:], sentences=2),
    ]
    folders, scales = (folder, models["lm"], models["ilm"]), (1, 0.5, 0.3)
    with backend(name) as device:
        system = assemble(load_ensemble(*folders, device=device), StaticScales(values=scales))
        found = beam_search(system, prompts, BeamSettings(beam=3, max_length_ratio=0, max_length_extra=4))
    rule = plain.equation_1(scales, system.barred.cpu() == 0)
    for prompt, best in zip(prompts, found, strict=True):
        scores = plain.scorer(folders, rule, prompt.source, prompt.context, prompt.sentences)
        score, output = plain.beam_search(scores, 3, 4, prompt.sentences)
        assert tuple(token for line in best.sentences for token in (*line, plain.EOS)) == output
        assert best.score == pytest.approx(score, abs=1e-3)

import json
import shutil

import pytest
import torch

import plain
from docfuse.errors import UserError
from docfuse.experiment.recipes import Recipe
from docfuse.models.ensemble import load_ensemble
from docfuse.models.folder import load_model
from docfuse.models.scorer import Prompt
from docfuse.models.transformer import Transformer
from docfuse.models.transformer_scorers import LanguageScorer, ZeroEncoderScorer
from docfuse.subwords.vocabulary import Vocabulary, VocabularyTable
from docfuse.tuning.mini_attention import untrained_estimate
from support import random_model


@pytest.mark.parametrize("kind", ["lm", "zero", "mini"])
def test_the_cache_follows_any_reordering_through_many_compactions(models, kind):
    scorer = {
        "lm": lambda: LanguageScorer(load_model(models["lm"])),
        "zero": lambda: ZeroEncoderScorer(load_model(models["tm"])),
        "mini": lambda: LanguageScorer(untrained_estimate(load_model(models["tm"]))),
    }[kind]()
    torch.manual_seed(0)
    prompts = [Prompt(((9,),), context) for context in ((), ((300, 301, 302), (303,)), ((304,),))]
    state, histories = scorer.start(prompts), [[()] for _ in prompts]
    state.step(None)
    for step in range(40):
        sentences = torch.tensor([2, 1]) if step == 20 else None
        if step == 20:
            prompts, histories = [prompts[2], prompts[1]], [histories[2], histories[1]]
        rows, tokens = torch.randint(len(histories[0]), (len(prompts), 4)), torch.randint(7, 700, (len(prompts), 4))
        histories = [
            [(*beam[row], token) for row, token in zip(*pair, strict=True)]
            for beam, *pair in zip(histories, rows.tolist(), tokens.tolist(), strict=True)
        ]
        state.select(rows, sentences)
        stepped = state.step(tokens).log_probs
    forced = scorer.force([p for p in prompts for _ in range(4)], [h for beam in histories for h in beam])
    torch.testing.assert_close(stepped.flatten(0, 1), forced.log_probs[:, -1], atol=1e-4, rtol=0)


def test_h0_is_the_tm_on_zeros_of_any_length(models):
    model = load_model(models["tm"])
    memory = model.network.remember(torch.zeros(1, 7, 16), torch.ones(1, 7, dtype=torch.bool))
    expected = model.network.logits(model.network.decode(torch.tensor([[plain.EOS, 300, 301]]), memory))
    found = ZeroEncoderScorer(model).force([Prompt(((400, 401),))], [(300, 301)]).logits
    torch.testing.assert_close(found, expected)


@pytest.mark.parametrize(
    ("size", "translates", "millions"), [(32000, True, 60.5), (13600, True, 51.1), (32000, False, 35.3)]
)
def test_the_default_recipe_has_the_papers_parameter_counts(size, translates, millions):
    with torch.device("meta"):
        network = Transformer(Recipe().architecture(translates), size)
    assert round(sum(parameter.numel() for parameter in network.parameters()) / 1e6, 1) == millions


def test_a_vocabulary_with_two_entries_swapped_is_refused(models, vocabulary, tmp_path):
    pieces = list(vocabulary.table.pieces)
    pieces[300], pieces[301] = pieces[301], pieces[300]
    other = Vocabulary(VocabularyTable.of(pieces, "none"), vocabulary.subword_model)
    with pytest.raises(UserError, match=r"tm and .*other have different vocabularies"):
        load_ensemble(models["tm"], random_model(tmp_path / "other", other, translates=False))


def test_unequal_label_smoothing_is_warned_of(models, vocabulary, tmp_path, caplog):
    load_ensemble(models["tm"], models["lm"], models["ilm"])
    assert not caplog.text
    load_ensemble(models["tm"], models["lm"], random_model(tmp_path / "m", vocabulary, translates=False, smoothing=0.2))
    assert "label smoothing" in caplog.text


def test_damaged_and_newer_folders_are_refused(models, tmp_path):
    folder = shutil.copytree(models["tm"], tmp_path / "tm")
    (folder / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(UserError, match="damaged"):
        load_model(folder)
    (folder / "manifest.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(UserError, match="update docfuse"):
        load_model(folder)

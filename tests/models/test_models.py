import json
import random
import shutil

import pytest
import torch

import plain
from docfuse.errors import UserError
from docfuse.models.ensemble import load_ensemble
from docfuse.models.native.folder import load_model
from docfuse.models.native.scorers import LanguageScorer, TranslationScorer, ZeroEncoderScorer
from docfuse.models.native.transformer import Transformer
from docfuse.models.scorer import Prompt
from docfuse.subwords.vocabulary import Vocabulary, VocabularyTable
from docfuse.training.recipes import Recipe
from docfuse.tuning.mini_attention import untrained_estimate
from support import BACKENDS, backend, random_model


@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.parametrize("kind", ["tm", "lm", "zero", "mini", "gelu"])
def test_the_engine_equals_the_transformer_while_rows_branch_join_and_leave(models, vocabulary, tmp_path, kind, name):
    with backend(name) as device:
        tm = load_model(models["tm"], device)
        other = random_model(tmp_path / "m", vocabulary, translates=True, seed=1, activation="gelu", width=24)
        scorer = {
            "tm": lambda: TranslationScorer(tm),
            "lm": lambda: LanguageScorer(load_model(models["lm"], device)),
            "zero": lambda: ZeroEncoderScorer(tm),
            "mini": lambda: LanguageScorer(untrained_estimate(tm)),
            "gelu": lambda: TranslationScorer(load_model(other, device)),
        }[kind]()
        rng, state, rows = random.Random(0), scorer.start("fp32"), []

        def words(most):
            return tuple(rng.choices(range(7, 700), k=rng.randint(1, most)))

        for step in range(60):
            prompts = [Prompt((words(9),), (words(5), words(5))[:n]) for n in range(3) if step % 11 == 0]
            parents = rng.choices(range(len(rows)), k=rng.randint(8, 30)) if rows else []
            tokens = [words(1)[0] for _ in parents]
            rows = [(rows[p][0], (*rows[p][1], t)) for p, t in zip(parents, tokens, strict=True)]
            rows += [(prompt, ()) for prompt in prompts]
            with torch.inference_mode():
                stepped = state.step(*torch.tensor([parents, tokens], dtype=int, device=device), prompts).log_probs
            if step % 5 == 4:
                forced = scorer.force(*zip(*rows, strict=True)).log_probs
                expected = forced[range(len(rows)), [len(history) for _, history in rows]]
                torch.testing.assert_close(stepped, expected, atol=1e-4, rtol=0)
    assert len(state._caches[0].stores[0]) < 400  # of over 1,000 tokens read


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
    (folder / "manifest.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(UserError, match="update docfuse"):
        load_model(folder)

"""The judges' scores, against plain transformers."""

import random

import pytest
import torch
import transformers

import tiny
from docfuse import api
from docfuse.errors import UserError
from docfuse.methods.revision.judges import MaskedJudge, TranslationJudge
from docfuse.methods.revision.questions import Question
from docfuse.models.huggingface.masked import MaskedLM
from docfuse.models.native import forcing
from docfuse.models.native.forcing import Stretch
from docfuse.search.stretches import plain_scores, stretch_scores

CPU = torch.device("cpu")
WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] die der lampe fiel er sie es ist alt lehrer ##in ."
QUESTION = Question(
    "It is old.", ("Es ist alt.", "Er ist alt.", "Sie ist alt."), ("A lamp fell.",), ("Die Lampe fiel.",)
)


@pytest.fixture(scope="module")
def masked_lm(tmp_path_factory):
    tokenizer = transformers.BertTokenizer(vocab={word: number for number, word in enumerate(WORDS.split())})
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 40}
    config = transformers.BertConfig(vocab_size=len(tokenizer), max_position_embeddings=32, **sizes)
    return tiny.save(tmp_path_factory.mktemp("masked"), tokenizer, transformers.AutoModelForMaskedLM, config)


def _differences(scores):
    return [score - scores[0] for score in scores]


def test_the_masked_lm_fills_in_the_words_that_differ(masked_lm):
    model = transformers.AutoModelForMaskedLM.from_pretrained(masked_lm).requires_grad_(False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(masked_lm)

    def filled(text, *pieces):
        ids = tokenizer(text, return_tensors="pt").input_ids
        gaps = model(ids).logits[ids == tokenizer.mask_token_id].log_softmax(dim=-1)
        return float(sum(gap[tokenizer.convert_tokens_to_ids(piece)] for gap, piece in zip(gaps, pieces, strict=True)))

    people = Question("", ("Der Lehrer fiel.", "Die Lehrerin fiel."))
    pronouns, persons = MaskedJudge(MaskedLM(masked_lm, CPU)).scores([QUESTION, people])
    expected = [filled("Die Lampe fiel. [MASK] ist alt.", word) for word in ("es", "er", "sie")]
    assert _differences(pronouns) == pytest.approx(_differences(expected), abs=1e-3)
    gapped = [(f"Die Lampe fiel. {text}", [(16, text.index(" ") + 16)]) for text in QUESTION.versions]
    assert MaskedLM(masked_lm, CPU).log_probs(gapped) == pytest.approx(expected, abs=1e-3)
    expected = [
        filled("[MASK] " * len(each) + "fiel.", *each) for each in (["der", "lehrer"], ["die", "lehrer", "##in"])
    ]
    assert persons == pytest.approx(expected, abs=1e-3)


def test_the_masked_lm_keeps_the_end_of_an_overlong_context(masked_lm):
    judge = MaskedJudge(MaskedLM(masked_lm, CPU))
    long, longer = (Question("", QUESTION.versions, (), ("Die Lampe fiel.",) * count) for count in (20, 30))
    one, other = judge.scores([long, longer])
    assert one == other and len(set(one)) == 3


def test_another_kind_of_model_is_no_masked_lm(tmp_path, sentences):
    with pytest.raises(UserError, match="is no masked LM"):
        MaskedLM(tiny.language_model(tmp_path, "gpt2", sentences[:200]), CPU)


@pytest.mark.parametrize("family", ["t5", "marian", "umt5"])
def test_the_tm_scores_what_differs_after_the_forced_context(tmp_path, sentences, family):
    folder = tiny.translation_model(tmp_path / family, family, sentences[:1200:2], sentences[1:1200:2])
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).requires_grad_(False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    source = tokenizer(f"{'translate English to German: ' * ('t5' in family)}{sentences[0]} {sentences[2]}").input_ids

    def forced(words):
        labels = torch.tensor([tokenizer(text_target=f"{sentences[1]} {words}").input_ids[:-1]])
        return -float(model(torch.tensor([source]), labels=labels).loss) * labels.numel()

    starts = ("ist das", "ist den", "ist eine")
    question = Question(sentences[2], tuple(f"{start} alt." for start in starts), (sentences[0],), (sentences[1],))
    judge = TranslationJudge(api.load_system(folder, usage=api.Usage(target_language="de")).models)
    scores, too_long = judge.scores([question, Question("lamp " * 2000, ("er", "es"))])
    assert [score - scores[0] for score in scores] == pytest.approx(
        [forced(start) - forced(starts[0]) for start in starts], abs=1e-2
    )
    assert too_long == [0, 0]


@pytest.mark.parametrize("batch_tokens", [1, 768])
def test_stretches_that_share_prefixes_score_as_they_do_in_padded_batches(models, monkeypatch, batch_tokens):
    monkeypatch.setattr(forcing, "_BATCH_TOKENS", batch_tokens)
    monkeypatch.setattr(forcing, "_OUTPUT_ROWS", 5)
    ensemble, draw = api.load_system(models["tm"]).models, random.Random(0)
    sources = [tuple(draw.choices(range(10, 40), k=length)) for length in (1, 4, 9)]
    targets = [tuple(draw.choices((20, 21), k=draw.randint(0, 7))) for _ in range(60)]
    stretches = [Stretch(draw.choice(sources), target, draw.randint(0, len(target))) for target in targets]
    expected = plain_scores(ensemble.scorers["tm"], stretches)
    assert stretch_scores(ensemble, stretches) == pytest.approx(expected, abs=1e-3) and len(set(expected.values())) > 20

"""What particular families of causal LMs need, against transformers' own scores on small random models."""

from functools import cache

import pytest
import torch
import transformers
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

import tiny
from docfuse.api import BeamSettings, UserError, load_system
from docfuse.models.huggingface import hub
from docfuse.models.huggingface.causal import CausalScorer
from docfuse.models.huggingface.causal_engine import CausalEngine, CausalNetwork
from docfuse.models.manifest import Usage
from docfuse.models.native.cache import Cache
from docfuse.models.scorer import Text
from docfuse.search.forced import make_example, sentence_scores
from support import BACKENDS, backend, beam_search

LINES = ["Der Hut ist alt.", "Ist er neu?", "Ja. Er ist neu", "Er ist alt."]
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "num_key_value_heads": 2}
SIZES |= {"intermediate_size": 40, "bos_token_id": 0, "eos_token_id": 0}
CONFIGS = {
    "qwen": lambda size: transformers.Qwen3Config(vocab_size=size, head_dim=8, **SIZES),
    "gemma2": lambda size: transformers.Gemma2Config(
        vocab_size=size, head_dim=8, final_logit_softcapping=3.0, attn_logit_softcapping=0.5, **SIZES
    ),
}


@pytest.fixture(scope="module")
def joining(tmp_path_factory):
    """From a family to a model whose tokenizer cuts text as Llama 3's does, with line breaks joined to punctuation."""
    trained = Tokenizer(models.BPE())
    words = pre_tokenizers.Split(Regex(r" ?\p{L}+| ?[^\s\p{L}]+[\r\n]*|\s*[\r\n]+|\s+"), "isolated")
    trained.pre_tokenizer = pre_tokenizers.Sequence([words, pre_tokenizers.ByteLevel(False, use_regex=False)])
    trained.decoder, alphabet = decoders.ByteLevel(), pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=["<end>"], initial_alphabet=alphabet, show_progress=False)
    trained.train_from_iterator([line + end for line in LINES for end in ("\n", "\n\n")], trainer)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=trained, bos_token="<end>", eos_token="<end>")
    assert {".Ċ", ".ĊĊ", "?Ċ", "ĊĊ"} <= tokenizer.get_vocab().keys()
    kind = transformers.AutoModelForCausalLM
    return cache(lambda name: tiny.save(tmp_path_factory.mktemp(name), tokenizer, kind, CONFIGS[name](len(tokenizer))))


def by_the_library(folder, line, context, is_whole=True):
    """The summed probability of the line with each way to end it. An unfinished line may also go on."""
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    before, own = [0, *tokenizer("".join(f"{each}\n" for each in context)).input_ids], tokenizer(line).input_ids
    ways = {tuple(ids) for ids in tokenizer([f"{line}\n", f"{line}\n\n"]).input_ids if len(ids) == len(own)}
    ends = tokenizer.convert_tokens_to_ids(["<end>", "Ċ", "ĊĊ"])
    ways |= {(*own, end) for end in ends} if is_whole else {tuple(own)}

    def score(ids):
        log_probs = model(torch.tensor([[*before, *ids]])).logits[0, len(before) - 1 :].log_softmax(dim=-1)
        return log_probs[range(len(ids)), ids].sum()

    with torch.no_grad():
        return float(torch.stack(list(map(score, ways))).logsumexp(dim=0))


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    """Linear layers and attention are torch's own, and keep their weights' precision."""
    monkeypatch.setenv("DOCFUSE_KERNELS", "0")
    monkeypatch.setattr(
        CausalNetwork, "_multiply", lambda _, weight, bias, x: torch.nn.functional.linear(x, weight, bias)
    )


def scorer_in(dtype, folder):
    config, tokenizer = hub.read_settings(folder)
    vocabulary = hub.vocabulary_of(folder, config, tokenizer)
    module = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=dtype).requires_grad_(False)
    return CausalScorer(CausalNetwork(module, tokenizer, vocabulary), vocabulary, Usage(), 200, "model")


@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.parametrize("family", CONFIGS)
def test_a_line_scores_the_sum_of_its_endings_by_force_by_steps_and_as_text(joining, family, name):
    folder = joining(family)
    with backend(name) as device:
        system = load_system(None, folder, device=device)
        examples = [make_example(system.models, [""], LINES[: n + 1]) for n in range(len(LINES))]
        (scorer,), stepped = system.models.scorers.values(), []
        for example in examples:
            decoding, rows = scorer.start("fp32"), torch.zeros(1, dtype=torch.long, device=device)
            steps = [decoding.step(rows[:0], rows[:0], [example.prompt])]
            steps += [decoding.step(rows, rows + token, []) for token in example.target]
            tokens = (*example.target, scorer.symbols.eos)
            stepped.append(sum(float(step.log_probs[0, token]) for step, token in zip(steps, tokens, strict=True)))
        texts = [
            Text(0, tuple(LINES[:n]), line, is_whole) for is_whole in (True, False) for n, line in enumerate(LINES)
        ]
        forced, read = sentence_scores(system, examples), scorer.reader("fp32").log_probs(texts)
    expected = [by_the_library(folder, text.words, text.context, text.is_whole) for text in texts]
    assert read == pytest.approx(expected, abs=1e-4)
    assert forced + stepped == pytest.approx(expected[: len(LINES)] * 2, abs=1e-4)


def test_in_bf16_the_output_layer_adds_no_noise(joining, as_on_a_gpu):
    scorer = scorer_in(torch.bfloat16, joining("qwen"))
    hidden, network = 20 * torch.randn(50, 32, generator=torch.manual_seed(0)).bfloat16().float(), scorer.network
    found = CausalEngine(network, "fp32").raw_logits(hidden).logsumexp(dim=1)
    (score,) = scorer.reader("fp32").log_probs([Text(0, (), LINES[0], True)])
    weight = transformers.AutoModelForCausalLM.from_pretrained(joining("qwen"), dtype=torch.bfloat16).lm_head.weight
    assert found.tolist() == pytest.approx((hidden.double() @ weight.double().T).logsumexp(dim=1).tolist(), abs=1e-3)
    assert score == pytest.approx(by_the_library(joining("qwen"), LINES[0], ()), abs=0.3)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
def test_a_model_that_we_would_score_a_little_wrongly_is_refused_in_any_precision(
    joining, as_on_a_gpu, monkeypatch, dtype
):
    forward = transformers.Qwen3ForCausalLM.forward

    def with_an_unknown_cap(*arguments, **options):
        found = forward(*arguments, **options)
        found.logits = 12 * (found.logits / 12).tanh()
        return found

    assert scorer_in(dtype, joining("gemma2")).network.cap == 3
    monkeypatch.setattr(transformers.Qwen3ForCausalLM, "forward", with_an_unknown_cap)
    with pytest.raises(UserError, match="'qwen3' is not supported"):
        scorer_in(dtype, joining("qwen"))


def test_the_prefix_cache_forgets_what_the_beam_has_dropped_and_reads_nothing_twice(pretrained, monkeypatch):
    system = load_system(
        pretrained("t5"), pretrained("llama"), "no-context", "1,0.5,0.5", usage=Usage(target_language="de")
    )
    prompt, take, taken, held = make_example(system.models, LINES[:1], LINES).prompt, Cache.take, [], []

    def counting(cache, count, kept):
        taken.append(count), held.append(count + int(kept.lengths.sum()))
        return take(cache, count, kept)

    monkeypatch.setattr(Cache, "take", counting)
    settings = BeamSettings(beam=6, max_length_ratio=0, max_length_extra=40)
    (pruned,), peak, work = beam_search(system, [prompt], settings), max(held), sum(taken)
    monkeypatch.setattr("docfuse.models.huggingface.prefixes.PrefixTrees._used", everything_read)
    taken.clear(), held.clear()
    (whole,) = beam_search(system, [prompt], settings)
    assert (pruned.sentences, pruned.score) == (whole.sentences, pytest.approx(whole.score, abs=1e-4))
    assert peak < max(held) / 2 and work < 1.1 * sum(taken)


def everything_read(trees, owner):
    nodes = list(trees._roots[owner].following.values())
    for node in nodes:
        nodes += node.following.values()
    return set(nodes)

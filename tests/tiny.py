"""Small random Hugging Face models, with real tokenizers of each family."""

import io
import json

import torch
import transformers
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

SIZES = {"d_model": 32, "encoder_layers": 2, "decoder_layers": 2, "encoder_attention_heads": 2}
SIZES |= {"decoder_attention_heads": 2, "encoder_ffn_dim": 40, "decoder_ffn_dim": 40, "scale_embedding": True}


def sentencepiece(path, text, size):
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(text), model_writer=model, model_type="bpe", vocab_size=size, minloglevel=2
    )
    path.write_bytes(model.getvalue())
    processor = SentencePieceProcessor(model_proto=model.getvalue())
    return [processor.id_to_piece(index) for index in range(3, size)]


def save(folder, tokenizer, kind, config, sharpness=6):
    """Weights that are large enough for varied predictions."""
    torch.manual_seed(0)
    model = kind.from_config(config).requires_grad_(False)
    for name, values in [*model.named_parameters(), *model.named_buffers()]:
        if name.endswith("bias") and values.is_floating_point():
            values.normal_(std=0.3)
        elif values.dim() == 2 and "position" not in name and values.is_floating_point():
            values.normal_(std=0.05 * sharpness)
        elif "t5" in config.model_type:
            values.normal_(1, 0.3)
        if name.endswith(".q.weight"):  # T5 does not scale its attention's scores, and has smaller queries instead
            values.mul_(config.d_kv**-0.5)
    if getattr(config, "is_gated_act", False) and config.model_type == "t5":  # its output layer is its own
        model.lm_head.weight = torch.nn.Parameter(0.3 * torch.randn_like(model.lm_head.weight))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def numbered(folder, pieces):
    (folder / "vocab.json").write_text(json.dumps({piece: n for n, piece in enumerate(dict.fromkeys(pieces))}))
    return str(folder / "vocab.json")


def translation_model(folder, family, english, german):
    folder.mkdir()
    spm, auto = folder / "joint.spm", transformers.AutoModelForSeq2SeqLM
    pieces = sentencepiece(spm, [*english, *german, "translate English to German: French"], 300)
    if family.startswith("marian"):
        own = [sentencepiece(folder / f"{n}.spm", text, 150) for n, text in (("source", english), ("target", german))]
        tags = [">>deu<<", ">>nld<<"] if family == "marian-multi" else []
        ids = numbered(folder, ["</s>", "<unk>", *sorted(own[0] + own[1]), *tags, "<pad>"])
        tokenizer = transformers.MarianTokenizer(str(folder / "source.spm"), str(folder / "target.spm"), ids)
        special = {"pad_token_id": len(tokenizer) - 1, "decoder_start_token_id": len(tokenizer) - 1, "eos_token_id": 0}
        special |= {"activation_function": "swish", "forced_eos_token_id": None}
        return save(folder, tokenizer, auto, transformers.MarianConfig(vocab_size=len(tokenizer), **SIZES, **special))
    if "t5" in family:
        vocab = [(piece, -float(len(piece) == 1) - 1) for piece in ["<pad>", "</s>", "<unk>", *pieces]]
        tokenizer = transformers.T5Tokenizer(vocab=vocab, extra_ids=0)
        tasks = {
            f"translation_en_to_{code}": {"prefix": f"translate English to {name}: "}
            for code, name in (("de", "German"), ("fr", "French"))
        }
        sizes = {"d_model": 32, "d_kv": 8, "d_ff": 40, "num_layers": 2, "num_heads": 2, "decoder_start_token_id": 0}
        sizes |= {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 12}
        if family == "flan-t5":
            sizes |= {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False, "num_heads": 3, "d_kv": 24}
        kind = {"mt5": transformers.MT5Config, "umt5": transformers.UMT5Config}.get(family, transformers.T5Config)
        config = kind(vocab_size=len(tokenizer) + 5, task_specific_params=tasks, **sizes)
        return save(folder, tokenizer, auto, config)
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    if family == "m2m":
        tokenizer = transformers.M2M100Tokenizer(numbered(folder, [*special, *pieces]), str(spm))
        size = max(tokenizer.lang_code_to_id.values()) + 9
    else:
        trained = Tokenizer(models.BPE())
        trained.pre_tokenizer = pre_tokenizers.Metaspace()
        trainer = trainers.BpeTrainer(vocab_size=300, special_tokens=special, show_progress=False)
        trained.train_from_iterator([*english, *german], trainer)
        learned = json.loads(trained.to_str())["model"]
        tokenizer = transformers.NllbTokenizer(vocab=learned["vocab"], merges=list(map(tuple, learned["merges"])))
        size = len(tokenizer)
    return save(folder, tokenizer, auto, transformers.M2M100Config(vocab_size=size, **SIZES))


def language_model(folder, family, text, size=330):
    trained = Tokenizer(models.BPE())
    trained.pre_tokenizer, trained.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=size, special_tokens=["<end>"], initial_alphabet=alphabet, show_progress=False
    )
    trained.train_from_iterator(text, trainer)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=trained, bos_token="<end>", eos_token="<end>")
    sizes = {"vocab_size": len(tokenizer), "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    sizes |= {"bos_token_id": 0, "eos_token_id": 0}
    grouped = {"intermediate_size": 40, "num_key_value_heads": 2}
    config = {
        "llama": lambda: transformers.LlamaConfig(**sizes, **grouped),
        "gpt2": lambda: transformers.GPT2Config(**sizes),
        "gemma2": lambda: transformers.Gemma2Config(**sizes, **grouped, head_dim=8, final_logit_softcapping=1.0),
    }[family]()
    return save(folder, tokenizer, transformers.AutoModelForCausalLM, config)


def line_scorer(folder):
    """A line's log-probability after other lines, by the library alone."""
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    (newline,) = tokenizer("\n").input_ids

    @torch.no_grad()
    def score(line, context=(), budget=200, running=False):
        text = " ".join(context) if running else "".join(f"{each}\n" for each in context)
        before = [0, *tokenizer(text).input_ids[-budget:]]
        ids = tokenizer(f" {line}" if running and context else line).input_ids
        log_probs = model(torch.tensor([before + ids])).logits[0, len(before) - 1 :].double().log_softmax(dim=-1)
        return float(log_probs[range(len(ids)), ids].sum() + log_probs[-1, [newline, 0]].logsumexp(dim=0))

    return score

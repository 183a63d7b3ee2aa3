"""Masked LMs on our kernels, against plain transformers."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import pre_tokenizers

import tiny
from docfuse.errors import UserError
from docfuse.models.huggingface import masked, masked_engine
from docfuse.models.huggingface.masked import MaskedLM
from docfuse.models.native.kernels import attention, linear

CPU = torch.device("cpu")
LETTERS = "abcdefghijklmnopqrstuvwxyzDLES."
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 40}
TEXTS = [
    ("Die Lampe fiel. Sie ist alt.", [(16, 19)]),
    ("Die Lampe fiel. Der ist alt.", [(16, 19)]),
    ("Der Lehrer fiel.", [(0, 3), (4, 10)]),
    ("Es [MASK] <mask> ist schön.", [(17, 20)]),
    ("Er fiel.", []),
]
ON_OUR_KERNELS = ["bert", "untied", "roberta", "xlm-roberta"]


def numbered(pieces):
    return {piece: number for number, piece in enumerate(pieces)}


def masked_lm(folder, family):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{letter}" for letter in LETTERS)]
    tokenizer = transformers.BertTokenizer(vocab=numbered(pieces), do_lower_case=family == "untied")
    if family == "roberta":
        pieces = [*SPECIAL, *sorted(pre_tokenizers.ByteLevel.alphabet()), "<mask>"]
        tokenizer = transformers.RobertaTokenizer(vocab=numbered(pieces), merges=[])
    elif family == "xlm-roberta":
        pieces = [*SPECIAL, "▁", "▁Die", "▁ist", *LETTERS]
        tokenizer = transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    own = {"untied": {"tie_word_embeddings": False}, "relu": {"hidden_act": "relu"}}
    settings = {"vocab_size": len(tokenizer), "max_position_embeddings": 40, **SIZES, **own.get(family, {})}
    config = transformers.AutoConfig.for_model("bert" if family in own else family, **settings)
    return tiny.save(folder, tokenizer, transformers.AutoModelForMaskedLM, config)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {family: masked_lm(tmp_path_factory.mktemp(family), family) for family in [*ON_OUR_KERNELS, "relu"]}


def expected(folder):
    model = transformers.AutoModelForMaskedLM.from_pretrained(folder).requires_grad_(False)
    tokenizer, scores = transformers.AutoTokenizer.from_pretrained(folder), []
    for text, spans in TEXTS:
        found = tokenizer(text, return_offsets_mapping=True, split_special_tokens=True)
        gaps = torch.tensor([any(a < end and start < b for start, end in spans) for a, b in found.offset_mapping])
        ids = torch.tensor(found.input_ids)
        log_probs = model(ids.masked_fill(gaps, tokenizer.mask_token_id)[None]).logits[0].log_softmax(dim=-1)
        scores.append(float(log_probs[gaps, ids[gaps]].sum()))
    return scores


@pytest.mark.parametrize("family", [*ON_OUR_KERNELS, "relu"])
def test_the_scores_are_those_of_transformers(folders, family):
    model, right = MaskedLM(folders[family], CPU), expected(folders[family])
    assert model.log_probs(TEXTS) == pytest.approx(right, abs=1e-3)
    assert isinstance(model._filler, masked_engine.MaskedEngine) == (family in ON_OUR_KERNELS)
    # The first text is in both groups, and needs its normaliser only in the second.
    (one, other), unequal = model.compare([TEXTS[:2], [TEXTS[0], TEXTS[2]]])
    assert one - other == pytest.approx(right[0] - right[1], abs=1e-3)
    assert unequal == pytest.approx([right[0], right[2]], abs=1e-3)


def test_the_scores_are_the_same_in_small_batches_and_without_the_kernels(folders, monkeypatch):
    monkeypatch.setattr(masked, "_BATCH_TOKENS", 50)
    for module in (attention, linear):
        monkeypatch.setattr(module, "kernels_for", lambda _: None)
    assert MaskedLM(folders["bert"], CPU).log_probs(TEXTS) == pytest.approx(expected(folders["bert"]), abs=1e-3)


def test_the_fastest_precision_stays_close(folders):
    found = MaskedLM(folders["bert"], CPU, "fastest").log_probs(TEXTS)
    assert found == pytest.approx(expected(folders["bert"]), rel=0.1)


def test_the_first_berts_files_are_read_as_transformers_reads_them(folders, tmp_path):
    """They have other names for the layer normalisations, and only their settings say whether case is kept."""
    folder = shutil.copytree(folders["bert"], tmp_path / "old")
    weights = load_file(folders["bert"] / "model.safetensors")
    renamed = {n.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): w for n, w in weights.items()}
    save_file(renamed, folder / "model.safetensors", {"format": "pt"})
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokenizer["normalizer"]["lowercase"] = True
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    model = MaskedLM(folder, CPU)
    assert model.log_probs(TEXTS) == pytest.approx(expected(folder), abs=1e-3)
    assert isinstance(model._filler, masked_engine.MaskedEngine)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_file_is_a_message(folders, tmp_path, name):
    folder = shutil.copytree(folders["bert"], tmp_path / "damaged")
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(UserError, match=r"cannot read the masked LM .*damaged"):
        MaskedLM(folder, CPU).log_probs(TEXTS)


def test_nothing_is_loaded_before_it_is_needed(folders, monkeypatch):
    monkeypatch.delattr(masked_engine, "MaskedEngine")
    assert MaskedLM(folders["bert"], CPU).compare([]) == []


def test_a_preset_runs_without_transformers_and_the_hubs_client(folders, models):
    code = f"""if True:
        import sys
        from docfuse import api
        api.Translator.drafts = lambda _, requests: [["Es ist alt."] for _ in requests]
        method = {{"masked_lm": {str(folders["bert"])!r}, "caution": -1000}}
        system = api.load_preset("en-de", {str(models["tm"])!r}, method=method)
        (document,) = api.translate(system, [["It is old."] * 2])
        assert document[0] != document[1]
        assert not {{"transformers", "huggingface_hub.file_download"}} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", code], check=True)

"""Runs in COMET's environment: writes a tiny random checkpoint, and prints the library's own scores."""

import json
import sys
from pathlib import Path

import pytorch_lightning
import torch
import yaml
from comet.models import RegressionMetric
from tokenizers import SentencePieceUnigramTokenizer
from tokenizers.processors import RobertaProcessing
from transformers import XLMRobertaConfig, XLMRobertaModel, XLMRobertaTokenizerFast

folder, samples = Path(sys.argv[1], "random/comet"), json.load(sys.stdin)
(encoder := folder.with_name("encoder")).mkdir(parents=True)
text = (side for sample in samples for side in sample.values())
pieces = SentencePieceUnigramTokenizer()
special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
pieces.train_from_iterator(text, vocab_size=120, special_tokens=special, unk_token="<unk>", show_progress=False)
pieces.post_processor = RobertaProcessing(("</s>", 2), ("<s>", 0))
pieces.save(str(encoder / "tokenizer.json"))
tokenizer = XLMRobertaTokenizerFast(tokenizer_file=str(encoder / "tokenizer.json"))
tokenizer.save_pretrained(encoder)
torch.manual_seed(0)
sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
XLMRobertaModel(XLMRobertaConfig(len(tokenizer), max_position_embeddings=514, **sizes)).save_pretrained(encoder)

model = RegressionMetric(pretrained_model=str(encoder), hidden_sizes=[8])
(folder / "checkpoints").mkdir(parents=True)
settings = {**model.hparams, "pretrained_model": "random/encoder"}
(folder / "hparams.yaml").write_text(yaml.safe_dump(settings))
checkpoint = {"state_dict": model.state_dict(), "hyper_parameters": settings}
torch.save(
    {**checkpoint, "pytorch-lightning_version": pytorch_lightning.__version__}, folder / "checkpoints/model.ckpt"
)
print(json.dumps(model.predict(samples, gpus=0, progress_bar=False).scores))

"""The benchmarks' models and text: transformer-base with random weights, and the trained chat models."""

import io
import random
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from sentencepiece import SentencePieceTrainer

from benchmarks.decoder.trial import Documents
from docfuse.models.manifest import Manifest, Training
from docfuse.models.native.folder import save_model
from docfuse.models.native.transformer import Transformer
from docfuse.subwords.vocabulary import Vocabulary, VocabularyTable
from docfuse.testsets.passages import load_passages
from docfuse.training.recipes import Recipe

CHAT, DEMO = Path("results/chat/chat"), Path("results/demo/demo")
SUBWORDS, SUBWORDS_A_WORD = 32_000, 1.35
_NARROW, _NARROW_SUBWORDS = {"width": 32, "heads": 2, "feed_forward": 64}, 1009  # a prime, unlike any other size
_RESERVED = ["<s>", "<pad>", "</s>", "<unk>", "<sep>", "<title>", "<upper>"]
# The number of German words in sentences 3 to 6 of the first 16 documents of newstest2018 that have six.
NEWSTEST = [
    *([9, 7, 10, 7], [64, 33, 8, 23], [14, 20, 32, 15], [14, 25, 41, 11], [24, 14, 19, 20], [25, 6, 9, 24]),
    *([38, 21, 16, 11], [12, 15, 13, 13], [23, 19, 14, 12], [7, 31, 15, 31], [21, 19, 14, 30], [27, 17, 19, 23]),
    *([19, 30, 36, 13], [17, 35, 22, 15], [19, 16, 21, 38], [20, 13, 19, 9]),
]


@dataclass(frozen=True)
class Workload:
    models: Path
    documents: Documents
    slow_sample: Documents
    """A smaller input for fairseq with an LM, which is very slow.

    It slows down with length, so the sample's sentences are no longer than the average.
    """
    reference: list[str] | None = None
    """The reference translations, or None if the models are random and the lengths are forced."""


def base(folder: Path, copies: int = 1, narrow: bool = False) -> Workload:
    """Build the workload with random weights. A GPU needs several `copies` of the documents to be busy.

    `narrow` models have the same layers, and so run the same operations, but on far smaller arrays.
    """
    words = [f"w{index}" for index in range((_NARROW_SUBWORDS if narrow else SUBWORDS) - len(_RESERVED))]
    _write_models(folder, words, _NARROW if narrow else {})
    rng = random.Random(1)
    documents = [[" ".join(rng.choices(words, k=size - 1)) for size in sizes] for sizes in forced_lengths() * copies]
    ordered = sorted((line for document in documents for line in document), key=lambda line: line.count(" "))
    return Workload(folder, documents, [ordered[len(ordered) // 2 :][: 8 * copies]])


def forced_lengths() -> list[list[int]]:
    """Return each document's sentence lengths in subwords, with each quarter of the sentences at its mean length.

    The peers can force only one length for a whole batch.
    """
    places = sorted((size, d, s) for d, sizes in enumerate(NEWSTEST) for s, size in enumerate(sizes))
    lengths, quarter = [list(sizes) for sizes in NEWSTEST], len(places) // 4
    for start in range(0, len(places), quarter):
        group = places[start : start + quarter]
        for _, document, sentence in group:
            lengths[document][sentence] = round(SUBWORDS_A_WORD * mean(size for size, _, _ in group))
    return lengths


def _write_models(folder: Path, words: list[str], sizes: dict[str, int]) -> None:
    subword_model = io.BytesIO()
    options: dict[str, Any] = {
        "model_type": "word",
        "use_all_vocab": True,
        "vocab_size": len(words) + len(_RESERVED),
        "control_symbols": [symbol for symbol in _RESERVED if symbol not in ("<s>", "</s>", "<unk>")],
        "minloglevel": 2,
    }
    SentencePieceTrainer.train(sentence_iterator=iter(words), model_writer=subword_model, **options)
    table = VocabularyTable.of([*_RESERVED, *(f"▁{word}" for word in words)], "none")
    vocabulary = Vocabulary(table, subword_model.getvalue())
    for seed, (name, context) in enumerate({"tm": 0, "lm": 2, "ilm": 0}.items()):
        torch.manual_seed(seed)
        architecture = Recipe(pre_norm=name == "lm").architecture(name == "tm").model_copy(update=sizes)
        network = Transformer(architecture, len(vocabulary)).requires_grad_(False)
        network.embedding.mul_(0.1)  # with larger embeddings, each model would only repeat its input
        network.embedding[: len(_RESERVED)] = 0  # the end symbol then never wins before the length limit
        manifest = Manifest(
            source_language="en" if name == "tm" else None,
            target_language="de",
            context=context,
            architecture=architecture,
            training=Training(seed=seed, label_smoothing=0.1),
            vocabulary=table,
        )
        save_model(folder / name, manifest, vocabulary, network.state_dict())


def chat(folder: Path) -> Workload:
    folder.mkdir()
    for name in ("tm", "lm", "ilm"):
        (folder / name).symlink_to((CHAT / "models" / name).resolve())
    passages = load_passages(CHAT / "testsets/valid.jsonl")
    documents = [list(passage.source) for passage in passages]
    return Workload(folder, documents, documents[::8], [line for passage in passages for line in passage.reference])

"""Learning a joint SentencePiece BPE vocabulary."""

import io
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from pydantic import Field, PositiveInt
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from docfuse.errors import UserError
from docfuse.files import atomic_folder, write_json
from docfuse.records import Record
from docfuse.subwords import casing
from docfuse.subwords.vocabulary import MANIFEST, SEPARATOR, Casing, Symbols, Vocabulary, VocabularyTable

_MOST_WORDS = 500_000  # BPE is learned from this many most frequent words; SentencePiece needs about 2 kB for each


class VocabularySettings(Record):
    """How the joint subword vocabulary of a task is learned."""

    size: int = Field(default=32000, gt=0, le=10_000_000)
    """The number of subwords, including the 7 special symbols and the 256 bytes."""
    casing: Casing = "none"
    """With `inline`, subwords are lower case, and a tag follows each one that had capitals."""
    sample: PositiveInt = 5_000_000
    """About this many sentences are drawn from the corpus to learn the subwords from."""


def learn_vocabulary(sentences: Iterable[str], settings: VocabularySettings) -> Vocabulary:
    """Learn BPE from the sentences. It needs only each word's count, so the text is never held in memory."""
    words: Counter[str] = Counter()
    for sentence in sentences:
        words.update(sentence.split(" "))
        if len(words) > 10 * _MOST_WORDS:
            words = Counter(dict(words.most_common(2 * _MOST_WORDS)))
    del words[""]
    is_inline = settings.casing == "inline"
    counted = [f"{casing.lower(w) if is_inline else w}\t{count}" for w, count in words.most_common(_MOST_WORDS)]
    words.clear()
    symbols, model = Symbols(), io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=iter(counted),
            input_format="tsv",
            model_writer=model,
            model_type="bpe",
            vocab_size=settings.size,
            # These two settings make encoding lossless: nothing is normalised, and unknown characters become bytes.
            normalization_rule_name="identity",
            byte_fallback=True,
            character_coverage=0.9999,
            bos_id=symbols.bos,
            pad_id=symbols.pad,
            eos_id=symbols.eos,
            unk_id=symbols.unk,
            control_symbols=[SEPARATOR, casing.TITLE, casing.UPPER],
            minloglevel=2,
        )
    except RuntimeError as error:
        if largest := re.search(r"value <= (\d+)", str(error)):
            raise UserError(f"`vocabulary.size` is too large for this corpus; use at most {largest[1]}") from error
        if smallest := re.search(r"required_chars\. \d+ vs (\d+)", str(error)):
            raise UserError(f"`vocabulary.size` is too small; use at least {smallest[1]}") from error
        raise
    processor = SentencePieceProcessor(model_proto=model.getvalue())
    pieces = [processor.id_to_piece(index) for index in range(len(processor))]
    return Vocabulary(VocabularyTable.of(pieces, settings.casing), model.getvalue())


def save_vocabulary(vocabulary: Vocabulary, folder: Path) -> None:
    with atomic_folder(folder) as draft:
        write_json(draft / MANIFEST, {"vocabulary": vocabulary.table.model_dump()})
        vocabulary.write_models(draft)

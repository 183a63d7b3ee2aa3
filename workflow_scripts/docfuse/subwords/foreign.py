"""The vocabulary of a model from another toolkit.

Our special symbols come first, so that fairseq can train models in it. The toolkit's id n is therefore our id n +
OFFSET.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from sentencepiece import SentencePieceProcessor

from docfuse.files import fingerprint
from docfuse.subwords import casing
from docfuse.subwords.vocabulary import BREAKS, SEPARATOR, Foreign, Symbols, Vocabulary, VocabularyTable

_OUR_PIECES = ["<s>", "<pad>", "</s>", "<unk>", SEPARATOR, casing.TITLE, casing.UPPER]
OFFSET = len(_OUR_PIECES)


def foreign_table(pieces: Sequence[str], foreign: Foreign) -> VocabularyTable:
    ours = [*_OUR_PIECES, *pieces]
    name = fingerprint([ours, foreign.model_dump()])
    return VocabularyTable(fingerprint=name, casing="none", symbols=Symbols(), pieces=ours, foreign=foreign)


def foreign_vocabulary(table: VocabularyTable, subword_model: bytes, source_model: bytes | None = None) -> Vocabulary:
    """Return the vocabulary that encodes text with the library that the table names."""
    assert table.foreign
    kind = _TokenizersVocabulary if table.foreign.library == "tokenizers" else _PiecesVocabulary
    return kind(table, subword_model, source_model)


class _ForeignVocabulary(Vocabulary):
    def __init__(self, table: VocabularyTable, subword_model: bytes, source_model: bytes | None) -> None:
        super().__init__(table, subword_model)
        assert table.foreign
        self.source_model, self._unknown = source_model, table.foreign.unknown + OFFSET
        self.reserved = sorted({*self.reserved, *(index + OFFSET for index in table.foreign.barred)})
        self._not_text.update(self.reserved)


class _PiecesVocabulary(_ForeignVocabulary):
    """SentencePiece cuts the text into pieces, and the model's own list of pieces gives their ids."""

    @cached_property
    def _source_processor(self) -> SentencePieceProcessor:
        return SentencePieceProcessor(model_proto=self.source_model or self.subword_model)

    def encode(self, text: str) -> list[int]:
        return self._numbered(self._processor, text)

    def encode_source(self, text: str) -> list[int]:
        return self._numbered(self._source_processor, text)

    def _numbered(self, processor: SentencePieceProcessor, text: str) -> list[int]:
        found = (self._ids.get(piece, 0) for piece in processor.encode(_one_line(text), out_type=str))
        return [index if index >= OFFSET else self._unknown for index in found]


class _TokenizersVocabulary(_ForeignVocabulary):
    """Hugging Face's `tokenizers` library encodes and decodes the text."""

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer  # imported here, since fairseq's environment does not have it

        tokenizer = Tokenizer.from_buffer(self.subword_model)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # a symbol's name in the text stays text
        return tokenizer

    def encode(self, text: str) -> list[int]:
        return [index + OFFSET for index in self._tokenizer.encode(_one_line(text), add_special_tokens=False).ids]

    def decode(self, ids: Iterable[int]) -> str:
        return _one_line(self._tokenizer.decode([index - OFFSET for index in ids if index not in self._not_text]))

    def starts_word(self, index: int) -> bool:
        return self.table.pieces[index].startswith((casing.SPACE, "Ġ"))  # the second is byte-level BPE's space


def _one_line(text: str) -> str:
    return BREAKS.sub(" ", text).strip(" ")

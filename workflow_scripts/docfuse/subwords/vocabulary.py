"""Text to ids and back, losslessly. All models of a task share one vocabulary."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from sentencepiece import SentencePieceProcessor

from docfuse.errors import UserError
from docfuse.files import fingerprint, read_json
from docfuse.records import Record
from docfuse.subwords import casing

MANIFEST = "manifest.json"
SUBWORD_MODEL, SOURCE_MODEL = "subwords.model", "source.model"
SEPARATOR = "<sep>"
Casing = Literal["none", "inline"]

_BYTE = re.compile("<0x([0-9A-F]{2})>")
BREAKS = re.compile("[ \x00-\x1f\x85\u2028\u2029]+")


class Symbols(Record):
    """The ids of the special symbols. The first four are numbered as in fairseq."""

    bos: int = 0
    pad: int = 1
    eos: int = 2
    unk: int = 3
    separator: int = 4
    title: int = 5
    upper: int = 6
    start: int = 2
    """The decoder's first input."""


class Foreign(Record):
    """What is particular to another toolkit's vocabulary. The ids here are that toolkit's own."""

    library: Literal["sentencepiece", "tokenizers"]
    """The library that reads the subword model."""
    end: int
    unknown: int
    barred: list[int]
    """The ids that no translation may hold."""


class VocabularyTable(Record):
    """The vocabulary's part of a manifest."""

    fingerprint: str
    casing: Casing
    symbols: Symbols
    pieces: list[str]
    """The piece of each id."""
    foreign: Foreign | None = None

    @classmethod
    def of(cls, pieces: list[str], mode: Casing) -> "VocabularyTable":
        return cls(fingerprint=fingerprint([pieces, mode]), casing=mode, symbols=Symbols(), pieces=pieces)


class Vocabulary:
    """Encodes text as subword ids and decodes them again."""

    source_model: bytes | None = None
    """The source language's own subword model, which only a foreign vocabulary may have."""

    def __init__(self, table: VocabularyTable, subword_model: bytes) -> None:
        self.table = table
        self.subword_model = subword_model
        self.symbols = symbols = table.symbols
        if not table.foreign or table.foreign.library == "sentencepiece":
            self._processor = SentencePieceProcessor(model_proto=subword_model)
        self._ids = {piece: index for index, piece in enumerate(table.pieces)}
        self._tags = {symbols.title: casing.TITLE, symbols.upper: casing.UPPER}
        never = {symbols.bos, symbols.pad, symbols.unk, symbols.separator}
        self.reserved = sorted(never if table.casing == "inline" else never | set(self._tags))
        """Ids that no translation may hold."""
        self._not_text = {*never, symbols.eos, *self._tags}
        self._text_pieces = {
            piece for piece, index in self._ids.items() if index not in self._not_text and not _BYTE.match(piece)
        }

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        """Read the vocabulary of a vocabulary folder or a model folder."""
        try:
            table = VocabularyTable.model_validate(read_json(folder / MANIFEST)["vocabulary"])
            model = _subword_model(folder / SUBWORD_MODEL, table)
            if not table.foreign:
                return cls(table, model)
            from docfuse.subwords.foreign import foreign_vocabulary  # imported here, since it subclasses this class

            source = _subword_model(folder / SOURCE_MODEL, table) if (folder / SOURCE_MODEL).exists() else None
            return foreign_vocabulary(table, model, source)
        except (KeyError, OSError, RuntimeError, TypeError, ValueError) as error:
            raise UserError(f"{folder} holds no whole vocabulary ({error}); copy the folder again") from error

    def write_models(self, folder: Path) -> None:
        (folder / SUBWORD_MODEL).write_bytes(self.subword_model)
        if self.source_model:
            (folder / SOURCE_MODEL).write_bytes(self.source_model)

    def __len__(self) -> int:
        return len(self.table.pieces)

    def encode(self, text: str) -> list[int]:
        """Return the ids of one sentence. The name of a special symbol in the text is encoded as ordinary text."""
        # SentencePiece would read a literal ▁ as a space. So it is replaced by a line feed, which no sentence holds,
        # and is spelt in bytes afterwards.
        text = BREAKS.sub(" ", text).strip(" ").replace(casing.SPACE, "\n")
        if self.table.casing == "inline":
            pieces = list(self._with_case_tags(text))
        else:
            pieces = self._processor.encode(text, out_type=str)
        if "\n" in text:
            pieces = [part for p in pieces for part in (_spell(casing.SPACE) if p == "<0x0A>" else [p])]
        return [self._ids[piece] for piece in pieces]

    def encode_source(self, text: str) -> list[int]:
        return self.encode(text)

    def encode_word(self, word: str) -> list[int]:
        """The same as `encode` for text without a space, but twice as fast for an ordinary word."""
        if self._ids_are_its_own and word.isprintable() and casing.SPACE not in word:
            return self._processor.encode(word, out_type=int)
        return self.encode(word)

    @cached_property
    def _ids_are_its_own(self) -> bool:
        """True if SentencePiece's own ids are ours, so that they need no mapping."""
        own = [self._processor.id_to_piece(index) for index in range(len(self._processor))]
        return self.table.casing == "none" and self.table.pieces == own

    def _with_case_tags(self, text: str) -> Iterator[str]:
        """Yield the subwords of the lower-cased text, each followed by a case tag if the original had capitals."""
        original = casing.SPACE + text.replace(" ", casing.SPACE)
        position = 0
        for piece in self._processor.encode(casing.lower(text), out_type=str):
            if not (byte := _BYTE.match(piece)):
                yield from casing.tag_piece(original[position : position + len(piece)], self._text_pieces, _spell)
                position += len(piece)
            elif not 0x80 <= int(byte[1], 16) < 0xC0:  # the first byte of an unknown character
                yield from _spell(original[position])
                position += 1

    def decode(self, ids: Iterable[int]) -> str:
        """Return the ids as one line of text, whatever they are. A case tag with no piece before it is dropped."""
        parts: list[bytes] = []
        last_piece = None
        for index in ids:
            piece = self.table.pieces[index]
            if index in self._tags and last_piece:
                parts[-1] = casing.recase(last_piece, self._tags[index]).replace(casing.SPACE, " ").encode()
            elif byte := _BYTE.match(piece):
                parts.append(bytes.fromhex(byte[1]))
            elif index not in self._not_text:
                parts.append(piece.replace(casing.SPACE, " ").encode())
            last_piece = piece if piece in self._text_pieces else None
        return BREAKS.sub(" ", b"".join(parts).decode(errors="replace")).strip(" ")

    def starts_word(self, index: int) -> bool:
        return self.table.pieces[index].startswith(casing.SPACE)


def _subword_model(path: Path, table: VocabularyTable) -> bytes:
    """Read a subword model, and refuse one that is cut off or does not have the table's pieces.

    SentencePiece itself accepts an empty file, and one that is cut between two of its pieces.
    """
    model = path.read_bytes()
    try:
        if table.foreign and table.foreign.library == "tokenizers":
            is_whole = bool(json.loads(model))
        else:
            processor = SentencePieceProcessor()
            processor.load_from_serialized_proto(model)
            pieces = processor.id_to_piece(list(range(len(processor))))
            symbols = {table.pieces[index] for _, index in table.symbols if index < len(table.pieces)}  # are never text
            is_whole = bool(table.foreign) or set(pieces) - symbols == set(table.pieces) - symbols
    except (RuntimeError, ValueError):
        is_whole = False
    if not is_whole:
        raise UserError(f"{path} is damaged, or does not fit the {MANIFEST} beside it; copy the folder again")
    return model


def _spell(character: str) -> list[str]:
    """Return the byte pieces of a character."""
    return [f"<0x{byte:02X}>" for byte in character.encode()]


def join(sentences: Sequence[Sequence[int]], between: int, end: int) -> list[int]:
    """Join a window's sentences into one sequence, with `between` after each but the last, and `end` after that."""
    return [*[index for sentence in sentences for index in (*sentence, between)][:-1], end]

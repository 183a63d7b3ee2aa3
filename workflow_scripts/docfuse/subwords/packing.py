"""Encoding a corpus quickly, straight to the bytes of its ids."""

from array import array
from collections.abc import Iterable

from docfuse.subwords.vocabulary import Vocabulary

_MOST_WORDS = 2_000_000  # about 350 MB


class Packer(dict[str, bytes]):
    """A cache from words to the packed bytes of their ids.

    No subword crosses a space, so each distinct word is encoded once and then looked up.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.typecode = "H" if len(vocabulary) <= 2**16 else "i"
        self.id_bytes = array(self.typecode).itemsize

    def __missing__(self, word: str) -> bytes:
        if len(self) >= _MOST_WORDS:
            self.clear()
        packed = self[word] = self.ids(self.vocabulary.encode_word(word))
        return packed

    def ids(self, ids: Iterable[int]) -> bytes:
        return array(self.typecode, ids).tobytes()

    def sentence(self, text: str, is_source: bool = False) -> bytes:
        """Return the same as `ids(vocabulary.encode(text))`, but faster."""
        if self.vocabulary.table.foreign:  # foreign subwords may cross a space, or depend on the word before
            return self.ids(self.vocabulary.encode_source(text) if is_source else self.vocabulary.encode(text))
        return b"".join(map(self.__getitem__, text.split(" ")))

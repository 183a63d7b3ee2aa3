"""simplemma's word lists, kept in a form that opens at once. simplemma takes seconds to unpack the German one."""

import gzip
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import simplemma
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from docfuse.files import atomic, cache_folder

_BLOCK = 256  # entries; a look-up finds its block by bisection, and then searches that block's bytes
# No home, a read-only or full one, a damaged file, or a list that cannot be packed.
_UNUSABLE = (OSError, RuntimeError, EOFError, zlib.error, ValueError)


class WordList(Mapping[str, str]):
    """The dictionary form of each word form, read from what `packed` wrote."""

    def __init__(self, content: bytes) -> None:
        self._blocks = content.split(b"\0")
        self._firsts = [block[1 : block.find(b"\t")] for block in self._blocks]

    def __getitem__(self, form: str) -> str:
        key = form.encode(errors="surrogatepass")
        block = self._blocks[bisect_right(self._firsts, key) - 1]
        if b"\t" in key or (start := block.find(b"\n%b\t" % key)) < 0:
            raise KeyError(form)
        return block[start + len(key) + 2 : block.index(b"\n", start + 1)].decode()

    def __iter__(self) -> Iterator[str]:
        return (line.partition("\t")[0] for block in self._blocks for line in block.decode().split("\n")[1:-1])

    def __len__(self) -> int:
        return sum(block.count(b"\t") for block in self._blocks)


def packed(lemmas: Mapping[str, str]) -> bytes:
    """Blocks of lines, in the order of the forms' bytes."""
    lines = [f"{form}\t{lemmas[form]}\n" for form in sorted(lemmas)]
    blocks = ["".join(["\n", *lines[start : start + _BLOCK]]) for start in range(0, len(lines), _BLOCK)]
    content = "\0".join(blocks).encode()
    if [content.count(each) for each in b"\t\n\0"] != [len(lines), len(lines) + len(blocks), len(blocks) - 1]:
        raise ValueError("an entry holds a separator")
    return content


class KeptLists:
    """One of simplemma's dictionary factories. A cache that cannot be used costs only time."""

    def __init__(self) -> None:
        self._lists: dict[str, Mapping[str, str]] = {}

    def get_dictionary(self, lang: str) -> Mapping[str, str]:
        if lang not in self._lists:
            self._lists[lang] = _read(lang)
        return self._lists[lang]


def _read(language: str) -> Mapping[str, str]:
    with suppress(*_UNUSABLE):
        if content := gzip.decompress(_path(language).read_bytes()):
            return WordList(content)
    lemmas = DefaultDictionaryFactory().get_dictionary(language)
    with suppress(*_UNUSABLE), atomic(_path(language)) as draft, gzip.open(draft, "wb", compresslevel=1) as stream:
        stream.write(packed(lemmas))
    return lemmas


def _path(language: str) -> Path:
    return cache_folder() / "words" / f"{language}-{simplemma.__version__}.gz"

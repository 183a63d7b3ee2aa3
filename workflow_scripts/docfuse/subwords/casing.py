"""Inline casing (Berard et al. 2019): lower-case subwords, each followed by a tag if it had capitals."""

from collections.abc import Callable, Container, Iterable, Iterator

TITLE, UPPER = "<T>", "<U>"
SPACE = "▁"


def _lower(character: str) -> str:
    """A letter that would not come back (İ, ẞ) stays as it is."""
    lowered = character.lower()
    return lowered if len(lowered) == 1 and lowered.upper() == character else character


def _upper(character: str) -> str:
    raised = character.upper()
    return raised if len(raised) == 1 else character


def lower(text: str) -> str:
    """Lower case of the same length, so that subwords can be laid over the original."""
    return "".join(map(_lower, text))


def recase(piece: str, tag: str) -> str:
    end = len(piece) if tag == UPPER else piece.startswith(SPACE) + 1
    return "".join(map(_upper, piece[:end])) + piece[end:]


def tag_piece(original: str, known: Container[str], spell: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """Known pieces and tags that restore `original` exactly, cutting it where its case is mixed."""
    while original:
        for end in range(len(original), 0, -1):
            if tagged := _tagged(original[:end], known):
                yield from tagged
                break
        else:
            yield from spell(original[0])
        original = original[end:]


def _tagged(original: str, known: Container[str]) -> list[str]:
    piece = lower(original)
    if piece not in known:
        return []
    if piece == original:
        return [piece]
    return next(([piece, tag] for tag in (TITLE, UPPER) if recase(piece, tag) == original), [])

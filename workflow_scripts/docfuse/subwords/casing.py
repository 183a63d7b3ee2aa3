"""Inline casing (Berard et al. 2019): lower-case subwords, each followed by a tag if it had capitals."""

from collections.abc import Callable, Container, Iterable, Iterator

TITLE, UPPER = "<T>", "<U>"
SPACE = "▁"


def _lower(character: str) -> str:
    """Lower-case a character, unless upper-casing would not restore it (İ, ẞ)."""
    lowered = character.lower()
    return lowered if len(lowered) == 1 and lowered.upper() == character else character


def _upper(character: str) -> str:
    raised = character.upper()
    return raised if len(raised) == 1 else character


def lower(text: str) -> str:
    """Lower-case a text without changing its length, so that its subwords line up with the original."""
    return "".join(map(_lower, text))


def recase(piece: str, tag: str) -> str:
    """Apply a case tag to a subword: UPPER raises every letter, and TITLE the first."""
    end = len(piece) if tag == UPPER else piece.startswith(SPACE) + 1
    return "".join(map(_upper, piece[:end])) + piece[end:]


def tag_piece(original: str, known: Container[str], spell: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """Yield `known` pieces and case tags that restore `original` exactly.

    A piece of mixed case is cut into several. `spell` gives the bytes of a character that no known piece covers.
    """
    while original:
        for end in range(len(original), 0, -1):
            if tagged := _tagged(original[:end], known):
                yield from tagged
                break
        else:
            yield from spell(original[0])
        original = original[end:]


def _tagged(original: str, known: Container[str]) -> list[str]:
    """Return the one known piece that restores `original`, with its tag if it needs one, or an empty list."""
    piece = lower(original)
    if piece not in known:
        return []
    if piece == original:
        return [piece]
    return next(([piece, tag] for tag in (TITLE, UPPER) if recase(piece, tag) == original), [])

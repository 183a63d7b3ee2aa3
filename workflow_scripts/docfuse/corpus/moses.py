"""Moses' detokeniser and punctuation normaliser, through sacremoses."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from sacremoses import MosesDetokenizer, MosesPunctNormalizer

from docfuse.corpus.documents import Document


def _rewriter(language: str, detokenise: bool, normalise: bool) -> Callable[[str], str]:
    detokeniser, normaliser = MosesDetokenizer(language), MosesPunctNormalizer(language)

    def rewrite(text: str) -> str:
        text = detokeniser.detokenize(text.split()) if detokenise else text
        return normaliser.normalize(text) if normalise else text

    return rewrite


def apply_moses(
    documents: Iterable[Document], languages: Sequence[str], detokenise: bool, normalise: bool
) -> Iterator[Document]:
    rewriters = [_rewriter(language, detokenise, normalise) for language in languages]
    for document in documents:
        yield [tuple(rewrite(side) for rewrite, side in zip(rewriters, row, strict=True)) for row in document]

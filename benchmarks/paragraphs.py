"""What splitting paragraphs costs in BLEU: `python -m benchmarks.paragraphs TEST.tsv`.

The file is a table of English and German sentences with their documents' ids, as `docfuse read` prints it.
"""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from sacrebleu import corpus_bleu

from docfuse import api
from docfuse.corpus.documents import Segment
from docfuse.formats import Reading, read_named


def paragraphs(document: Sequence[Segment], sizes: random.Random) -> Iterator[Sequence[Segment]]:
    """Groups of three to five sentences. A document's last one may be shorter."""
    sentences = iter(document)
    while paragraph := list(islice(sentences, sizes.randint(3, 5))):
        yield paragraph


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--tm", default="google-t5/t5-small")
    given, sizes = parser.parse_args(), random.Random(1)
    documents = (document for _, document in read_named("tsv", Reading({"text": given.file})))
    groups = [paragraph for document in documents for paragraph in paragraphs(document, sizes)]
    sources, references = ([[pair[side] for pair in group] for group in groups] for side in (0, 1))
    system = api.load_preset("en-de", given.tm, context=False)
    outputs = {
        "sentence_by_sentence": api.translate(system, sources, split_sentences=False),
        "as_paragraphs": api.translate(system, ([" ".join(group)] for group in sources)),
    }
    wanted = [list(map(" ".join, references))]
    figures = {name: corpus_bleu(list(map(" ".join, lines)), wanted).score for name, lines in outputs.items()}
    print(json.dumps({"paragraphs": len(groups), **figures}, indent=1))


if __name__ == "__main__":
    main()

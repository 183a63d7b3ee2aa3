"""How well inline tags come through: `python -m benchmarks.markup SOURCE.json REFERENCE.json`.

The two files are a language pair of Salesforce's localization-xml-mt (Hashimoto et al. 2019).
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from sacrebleu import corpus_bleu

from docfuse import api


def _tree(segment: str) -> ElementTree.Element:
    return ElementTree.fromstring(f"<segment>{segment}</segment>")


def _text(element: ElementTree.Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _nesting(segment: str) -> Counter[tuple[str, str]] | None:
    """Each tag with its parent, or None if the segment is not well-formed."""
    try:
        return Counter((parent.tag, child.tag) for parent in _tree(segment).iter() for child in parent)
    except ElementTree.ParseError:
        return None


def _tagged(segment: str) -> list[tuple[str, str]]:
    return [(element.tag, _text(element)) for element in list(_tree(segment).iter())[1:]]


def tag_scores(outputs: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """The F1 of the words inside each kind of tag; and how many of the reference's tagged phrases are tagged exactly,
    of those that the translation holds at all."""
    common = written = wanted = exact = held = 0
    for output, reference in zip(outputs, references, strict=True):
        own, theirs = _tagged(output), _tagged(reference)
        words = [Counter((tag, word) for tag, text in side for word in text.split()) for side in (own, theirs)]
        common, written = common + (words[0] & words[1]).total(), written + words[0].total()
        wanted += words[1].total()
        present = Counter(each for each in theirs if each[1] in _text(_tree(output)))
        exact, held = exact + (present & Counter(own)).total(), held + present.total()
    return {"tagged_word_f1": 200 * common / (written + wanted), "exact_phrases": 100 * exact / held, "phrases": held}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=2)
    parser.add_argument("--tm", default="google-t5/t5-small")
    parser.add_argument("--skip", type=int, default=400, help="the segments on which the alignment was developed")
    given = parser.parse_args()
    sides = [json.loads(file.read_bytes())["text"] for file in given.files]
    sources, references = ([side[key] for key in sides[0]] for side in sides)
    system = api.load_preset("en-de", given.tm, context=False)
    bare = [escape(_text(_tree(source))) for source in sources]
    distinct = list(dict.fromkeys([*sources, *bare]))
    translated = dict(zip(distinct, next(api.translate(system, [distinct])), strict=True))
    outputs = [translated[source] for source in sources]
    damaged = [source for source in sources if _nesting(translated[source]) != _nesting(source)]
    for source in damaged:
        print(f"other tags than its source: {translated[source]}", file=sys.stderr)
    intact = len(sources) - len(damaged)
    figures: dict[str, float] = {"segments": len(sources), "with_their_tags": intact}
    texts = [_text(_tree(reference)) for reference in references]
    figures["bleu_with_tags"] = corpus_bleu([_text(_tree(output)) for output in outputs], [texts]).score
    plain = [translated[source].replace("&amp;", "&").replace("&lt;", "<").replace("&gt;", ">") for source in bare]
    figures["bleu_without_tags"] = corpus_bleu(plain, [texts]).score
    print(json.dumps(figures | tag_scores(outputs[given.skip :], references[given.skip :]), indent=1))


if __name__ == "__main__":
    main()

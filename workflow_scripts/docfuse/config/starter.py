"""The config that `docfuse init` writes. Its layout is in `templates/starter.yaml.jinja`."""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from docfuse.config.validation import load_config
from docfuse.corpus.documents import count_words
from docfuse.corpus.orthography import estimate_words, lacks_spaces
from docfuse.errors import UserError
from docfuse.formats import read_named
from docfuse.models.manifest import Manifest, read_any_manifest
from docfuse.sources.records import Source
from docfuse.subwords.vocabulary import MANIFEST
from docfuse.training.recipes import LM_DEFAULTS, SIZED_KEYS, Recipe

_SET_SENTENCES, _PASSES, _SUBWORDS_A_WORD = 1000, 12, 1.6
_HUB_NAME = re.compile(r"[\w-][\w.-]*(/[\w.-]+)?")
_RECIPE_KEYS = {*SIZED_KEYS, "pre_norm", "patience"}


@dataclass(frozen=True)
class _Corpus:
    source: Source
    lengths: list[int]
    """The number of sentences in each document."""
    words: int
    characters: int
    """The number of distinct characters."""

    def part(self, skip: int = 0, take: int | None = None) -> str:
        fields = self.source.model_dump(mode="json", exclude_defaults=True)
        return _flow(fields | {key: value for key, value in (("skip", skip), ("take", take)) if value})


def _flow(value: Any) -> str:
    """The value as YAML on one line. It is dumped inside a list, since a bare string would get a document's end."""
    listed = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**30)
    return listed.strip()[1:-1]


def _survey(source: Source, languages: tuple[str, str], sides: int) -> _Corpus:
    """Read the source as the workflow will, and tell the user what it holds."""
    repairs, lengths, words, characters = Counter[str](), [], 0, set[str]()
    name = ", ".join(map(str, source.paths.values()))
    count = estimate_words if lacks_spaces(languages[1]) else count_words
    for _, document in read_named(source.format, source.reading(repairs, languages)):
        if len(document[0]) < sides:
            raise UserError(f"{name} has text in one language; give both sides, or name it with --mono")
        lengths.append(len(document))
        words += sum(round(count(segment[-1])) for segment in document)
        characters.update(*(side for segment in document for side in segment))
    if not lengths:
        raise UserError(f"{name} holds no text")
    notes = "".join(f"; {count} {what}" for what, count in repairs.items())
    print(f"{name}: {sum(lengths)} sentences in {len(lengths)} documents{notes}", file=sys.stderr)
    return _Corpus(source, lengths, words, len(characters))


def starter_config(
    name: str,
    languages: tuple[str, str],
    pairs: Source | None,
    texts: list[Source],
    sets: dict[str, Source],
    tm: str,
    lm: str = "",
) -> str:
    """`pairs` is the parallel data, `texts` the monolingual data, and `sets` the test sets by name.

    `tm` and `lm` name existing models, or are empty.
    """
    if not (pairs or (tm and (texts or lm) and "test" in sets)):
        raise UserError("give parallel data; or an existing model with --tm, --test, and either --mono or --lm")
    models = {role: _existing(role, model) for role, model in (("tm", tm), ("lm", lm)) if model}
    parallel = _survey(pairs, languages, 2) if pairs else None
    mono = [_survey(source, languages, 1) for source in texts]
    testsets = {key: _survey(source, languages, 2).part() for key, source in sets.items()}
    data = _training_data(parallel, mono, testsets, splits=not (mono or lm)) if parallel else None
    jinja = Environment(loader=PackageLoader("docfuse.config"), undefined=StrictUndefined, trim_blocks=True)
    jinja.filters["flow"] = _flow
    values = {"name": name, "languages": languages, "models": models, "data": data, "mono": mono, "testsets": testsets}
    text = jinja.get_template("starter.yaml.jinja").render(values, is_static=_may_cross_vocabularies(tm, lm)) + "\n"
    load_config(yaml.safe_load(text))
    return text


def _existing(role: str, model: str) -> str | dict[str, str]:
    """How a config names a model folder, or a Hugging Face model."""
    if Path(model, MANIFEST).exists():
        return model
    if Path(model, "config.json").exists() or (_HUB_NAME.fullmatch(model) and not Path(model).exists()):
        return {"huggingface": model}
    raise UserError(
        f"--{role} {model} is no model folder, Hugging Face folder or Hugging Face name; see `docfuse import`"
    )


def _may_cross_vocabularies(tm: str, lm: str) -> bool:
    """True if both models exist, and the LM is from Hugging Face, so that it may have another vocabulary."""
    return bool(tm and lm) and not (Path(lm, MANIFEST).exists() and isinstance(read_any_manifest(Path(lm)), Manifest))


def _training_data(parallel: _Corpus, mono: list[_Corpus], testsets: dict[str, str], splits: bool) -> dict[str, Any]:
    """The config's values about training data. Sets that are cut from the parallel data are added to `testsets`.

    With `splits`, the second half of the parallel data serves as monolingual data.
    """
    lengths, used = parallel.lengths, 0
    wanted = min(_SET_SENTENCES, sum(lengths) // 20)
    if len(lengths) < 10 and (splits or len(testsets) < 2):
        raise UserError(
            f"{len(lengths)} parallel documents are too few to divide; mark their boundaries, "
            "or give --mono (or --lm), --valid and --test"
        )
    for key in ("valid", "test"):
        if key not in testsets:
            totals = enumerate(accumulate(lengths[used:]), 1)
            count = next(n for n, total in totals if total >= wanted or n >= len(lengths) // 5)
            testsets[key], used = parallel.part(used, count), used + count
    own = (len(lengths) - used) // (2 if splits else 1)
    sentences = sum(lengths[used : used + own])
    words = round(sentences / sum(lengths) * parallel.words)
    mono_sentences, mono_words = sum(sum(each.lengths) for each in mono), sum(each.words for each in mono)
    return {
        "parallel": parallel.part(used, own if splits else None),
        "has_documents": len(lengths) not in (1, sum(lengths)),
        "second_half": parallel.part(used + own) if splits else None,
        "held_out": min(500, (sum(len(each.lengths) for each in mono) or own) // 20),
        "vocabulary": 300 + parallel.characters + min(31_000, int(2 * words**0.6)),
        "tm_recipe": _recipe(sentences, words),
        "lm_recipe": _recipe(max(sentences, mono_sentences), words + (mono_words or words)),
    }


def _recipe(sentences: int, words: int) -> str:
    recipe = Recipe(**LM_DEFAULTS, sized=True).for_corpus(sentences)
    updates = min(300_000, max(3 * recipe.warmup, int(round(_PASSES * _SUBWORDS_A_WORD * words / recipe.batch, -2))))
    return _flow(recipe.model_dump(include=_RECIPE_KEYS) | {"updates": updates})

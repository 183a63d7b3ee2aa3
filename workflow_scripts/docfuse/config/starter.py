"""The config that `docfuse init` writes."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import yaml

from docfuse.config.validation import load_config
from docfuse.errors import UserError
from docfuse.formats import read_named
from docfuse.sources.records import Source
from docfuse.subwords.vocabulary import MANIFEST
from docfuse.training.recipes import LM_DEFAULTS, Recipe

_SET_SENTENCES, _PASSES, _SUBWORDS_A_WORD = 1000, 12, 1.6
_RECIPE_KEYS = {
    "layers",
    "width",
    "feed_forward",
    "heads",
    "pre_norm",
    "batch",
    "learning_rate",
    "warmup",
    "checkpoint_every",
    "patience",
}


@dataclass(frozen=True)
class Files:
    parallel: Source | None
    mono: list[Source]
    testsets: dict[str, Source]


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
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**30).strip()[
        1:-1
    ]


def _survey(source: Source, languages: tuple[str, str], sides: int, tell: Callable[[str], None]) -> _Corpus:
    repairs, lengths, words, characters = Counter[str](), [], 0, set[str]()
    name = ", ".join(map(str, source.paths.values()))
    for _, document in read_named(source.format, source.reading(repairs, languages)):
        if len(document[0]) < sides:
            raise UserError(f"{name} has text in one language; give both sides, or name it with --mono")
        lengths.append(len(document))
        words += sum(len(segment[-1].split()) for segment in document)
        characters.update(*(side for segment in document for side in segment))
    if not lengths:
        raise UserError(f"{name} holds no text")
    tell(
        "; ".join(
            [
                f"{name}: {sum(lengths)} sentences in {len(lengths)} documents",
                *(f"{n} {what}" for what, n in repairs.items()),
            ]
        )
    )
    return _Corpus(source, lengths, words, len(characters))


def starter_config(
    name: str, languages: tuple[str, str], files: Files, tm: str | None, tell: Callable[[str], None]
) -> str:
    if not (files.parallel or (tm and files.mono and "test" in files.testsets)):
        raise UserError("give parallel data; or an existing model with --tm, documents with --mono, and --test")
    parallel = _survey(files.parallel, languages, 2, tell) if files.parallel else None
    mono = [_survey(source, languages, 1, tell) for source in files.mono]
    testsets = {key: _survey(source, languages, 2, tell).part() for key, source in files.testsets.items()}
    task = [f"source_language: {_flow(languages[0])}", f"target_language: {_flow(languages[1])}"]
    if tm:
        task.append(f"models: {_flow({'tm': tm if Path(tm, MANIFEST).exists() else {'huggingface': tm}})}")
    task += (
        _data(parallel, mono, testsets, trains_tm=not tm)
        if parallel
        else [f"mono: [{', '.join(each.part() for each in mono)}]"]
    )
    task += ["testsets:", *(f"  {key}: {source}" for key, source in testsets.items())]
    target, pair = "before_after" if tm else "table1", _flow("_".join(languages))
    lines = [
        f"# Build it with: docfuse run {target} --configfile THIS_FILE",
        f"experiment: {_flow(name)}  # results go to results/{name}/",
        f"tasks: [{pair}]",
        "task_settings:",
        f"  {pair}:",
        *(f"    {line}" for line in task),
        "systems: [baseline, lm_on_the_fly]  # without this line, every system of the paper",
        "tuning: {mode: racing}",
        f"report: [{target}]",
    ]
    load_config(yaml.safe_load(text := "\n".join(lines) + "\n"))
    return text


def _data(parallel: _Corpus, mono: list[_Corpus], testsets: dict[str, str], trains_tm: bool) -> Iterator[str]:
    """The config's lines about training data. Sets that are cut from the parallel data are added to `testsets`."""
    lengths, used = parallel.lengths, 0
    wanted = min(_SET_SENTENCES, sum(lengths) // 20)
    if len(lengths) < 10 and not (mono and len(testsets) == 2):
        raise UserError(
            f"{len(lengths)} parallel documents are too few to divide; mark their boundaries, "
            "or give --mono, --valid and --test"
        )
    for key in ("valid", "test"):
        if key not in testsets:
            count = next(
                n for n, total in enumerate(accumulate(lengths[used:]), 1) if total >= wanted or n >= len(lengths) // 5
            )
            testsets[key], used = parallel.part(used, count), used + count
    own = len(lengths) - used if mono else (len(lengths) - used) // 2
    yield f"parallel: [{parallel.part(used, None if mono else own)}]"
    if len(lengths) in (1, sum(lengths)):
        yield "parallel_has_documents: false"
    if mono:
        yield f"mono: [{', '.join(each.part() for each in mono)}]"
    else:
        yield f"mono: [{parallel.part(used + own)}]  # the second half's target side; name more documents here"
    documents = sum(len(each.lengths) for each in mono) or own
    yield f"held_out: {min(500, documents // 20)}  # monolingual documents that train no model"
    share = sum(lengths[used : used + own]) / sum(lengths)
    sentences, words = round(share * sum(lengths)), round(share * parallel.words)
    if trains_tm:
        yield f"vocabulary: {{size: {300 + parallel.characters + min(31_000, int(2 * words**0.6))}}}"
    yield "recipes:  # sized to the data; training stops once the validation set stops improving"
    more = [sum(sum(each.lengths) for each in mono) or sentences, sum(each.words for each in mono) or words]
    yield f"  tm: {_recipe(sentences, words)}"
    yield f"  lm: {_recipe(max(sentences, more[0]), words + more[1])}"


def _recipe(sentences: int, words: int) -> str:
    recipe = Recipe(**LM_DEFAULTS, sized=True).for_corpus(sentences)
    updates = min(300_000, max(3 * recipe.warmup, int(round(_PASSES * _SUBWORDS_A_WORD * words / recipe.batch, -2))))
    return _flow(recipe.model_dump(include=_RECIPE_KEYS) | {"updates": updates})

"""What a translation model must be told before each sentence: T5's prefix, or language tags."""

import logging
import re
from difflib import get_close_matches
from typing import Any

from docfuse.errors import UserError
from docfuse.models.manifest import Framing, Usage
from docfuse.records import Record
from docfuse.subwords.foreign import OFFSET
from docfuse.subwords.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

_TAG = re.compile(r"__(\w{2,3})__|([a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2})|>>(\w+)<<")  # M2M100, NLLB, mBART, Marian


class Conventions(Record):
    """What a model's config and tokenizer tell about its framing. The ids are the model's own."""

    family: str
    start: int
    """The decoder's first input."""
    prefixes: dict[str, str]
    """The prefix of each task that the config lists."""
    tags_source: bool
    """True if the tokenizer adds the source language's tag."""
    tag_is_first: bool
    """True if that tag comes before the sentence, and false if it follows the end symbol."""
    opening: int | None
    """The symbol that begins both sides, such as BART's <s>."""


def conventions_of(config: Any, tokenizer: Any) -> Conventions:
    start, probe = config.decoder_start_token_id, tokenizer("a").input_ids
    tasks = getattr(config, "task_specific_params", None) or {}
    return Conventions(
        family=config.model_type,
        start=tokenizer.eos_token_id if start is None else start,
        prefixes={task: settings["prefix"] for task, settings in tasks.items() if settings.get("prefix") is not None},
        tags_source=hasattr(tokenizer, "src_lang"),
        tag_is_first=probe[-1] == tokenizer.eos_token_id,
        opening=probe[0] if probe[0] == tokenizer.bos_token_id else None,
    )


def framing_of(name: str, model: Conventions, vocabulary: Vocabulary, usage: Usage) -> Framing:
    """Return the ids that this model expects around each source sentence and before its output."""
    before_target = [model.start + OFFSET]
    prefix = _t5_prefix(name, model, usage) if usage.prefix is None and "t5" in model.family else usage.prefix
    before_source, after_source = vocabulary.encode_source(prefix or ""), [vocabulary.symbols.eos]
    tags = _language_tags(vocabulary)
    if model.family == "marian" and tags:  # a multilingual Marian model reads the target's tag in its source
        before_source.insert(0, _tag(name, tags, "target", usage.target_language))
    elif tags and model.tags_source:  # M2M100, NLLB and mBART have a tag on each side
        source_tag = _tag(name, tags, "source", usage.source_language)
        target_tag = _tag(name, tags, "target", usage.target_language)
        # mBART's decoder may start with a tag, which the target's tag then replaces.
        before_target = [target_tag] if before_target[0] in tags.values() else [*before_target, target_tag]
        if model.tag_is_first:
            before_source.insert(0, source_tag)
        else:
            after_source.append(source_tag)
    elif (first := model.opening) is not None:
        before_source.insert(0, first + OFFSET)
        if before_target != [first + OFFSET]:
            before_target.append(first + OFFSET)
    return Framing(before_source=before_source, after_source=after_source, before_target=before_target)


def _language_tags(vocabulary: Vocabulary) -> dict[str, int]:
    """Return the id of each language tag in the vocabulary, by its language code."""
    matches = enumerate(map(_TAG.fullmatch, vocabulary.table.pieces))
    return {match[match.lastindex or 0]: index for index, match in matches if match}


def _ask(what: str) -> str:
    """Tell the user how to give the setting `what`."""
    return f"give --{what.replace('_', '-')} (in a config, the model's `{what}`)"


def _tag(name: str, tags: dict[str, int], side: str, language: str | None) -> int:
    """Return the id of a language's tag. A model with only one tag needs no language to be named."""
    if len(tags) == 1:
        return next(iter(tags.values()))
    if language not in tags:
        like = [tag for tag in tags if language and tag.startswith(language)] or get_close_matches(language or "", tags)
        problem = f"has no tag for '{language}'" if language else f"must be told the {side} language"
        examples = ", ".join((like or sorted(tags))[:5])
        raise UserError(f"{name} {problem}; {_ask(f'{side}_language')}, such as {examples}")
    return tags[language]


def _t5_prefix(name: str, model: Conventions, usage: Usage) -> str:
    """Return the prefix of the first translation task in T5's config that fits the languages."""
    fitting = [
        prefix
        for task, prefix in model.prefixes.items()
        if (pair := re.fullmatch(r"translation_(\w+)_to_(\w+)", task))
        and usage.source_language in (None, pair[1])
        and usage.target_language in (None, pair[2])
    ]
    if not fitting:
        remedy = f"{_ask('prefix')}, or an empty one if it needs none"
        raise UserError(f"{name} lists no prefix for these languages; {remedy}")
    if len(fitting) > 1:
        logger.warning("%s gets the prefix '%s'; --target-language chooses another", name, fitting[0].strip())
    return fitting[0]

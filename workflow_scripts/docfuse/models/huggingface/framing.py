"""What a translation model must be told before each sentence: T5's prefix, or language tags."""

import logging
import re
from difflib import get_close_matches
from typing import Any

from docfuse.errors import UserError
from docfuse.models.manifest import Framing, Usage
from docfuse.subwords.foreign import OFFSET
from docfuse.subwords.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

_TAG = re.compile(r"__(\w{2,3})__|([a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2})|>>(\w+)<<")  # M2M100, NLLB, mBART, Marian


def framing_of(name: str, config: Any, tokenizer: Any, vocabulary: Vocabulary, usage: Usage) -> Framing:
    start = config.decoder_start_token_id
    target = [(tokenizer.eos_token_id if start is None else start) + OFFSET]
    prefix = _t5_prefix(name, config, usage) if usage.prefix is None and "t5" in config.model_type else usage.prefix
    source, end = vocabulary.encode_source(prefix or ""), [vocabulary.symbols.eos]
    matches = ((index, _TAG.fullmatch(piece)) for index, piece in enumerate(vocabulary.table.pieces))
    tags = {match[match.lastindex or 0]: index for index, match in matches if match}
    if config.model_type == "marian" and tags:
        source.insert(0, _tag(name, tags, "target", usage.target_language))
    elif tags and hasattr(tokenizer, "src_lang"):
        reads = _tag(name, tags, "source", usage.source_language)
        writes = _tag(name, tags, "target", usage.target_language)
        target = [writes] if target[0] in tags.values() else [*target, writes]  # mBART may start with a tag
        if tokenizer("a").input_ids[-1] == tokenizer.eos_token_id:
            source.insert(0, reads)
        else:
            end.append(reads)
    elif (first := tokenizer("a").input_ids[0]) == tokenizer.bos_token_id:
        source.insert(0, first + OFFSET)
        target += [first + OFFSET] * (target != [first + OFFSET])  # BART's labels begin with it too
    return Framing(before_source=source, after_source=end, before_target=target)


def _ask(what: str) -> str:
    return f"give --{what.replace('_', '-')} (in a config, the model's `{what}`)"


def _tag(name: str, tags: dict[str, int], side: str, language: str | None) -> int:
    if len(tags) == 1:
        return next(iter(tags.values()))
    if language not in tags:
        like = [tag for tag in tags if language and tag.startswith(language)] or get_close_matches(language or "", tags)
        problem = f"has no tag for '{language}'" if language else f"must be told the {side} language"
        examples = ", ".join((like or sorted(tags))[:5])
        raise UserError(f"{name} {problem}; {_ask(f'{side}_language')}, such as {examples}")
    return tags[language]


def _t5_prefix(name: str, config: Any, usage: Usage) -> str:
    """That of the model's first translation task that fits the languages."""
    fitting = [
        settings["prefix"]
        for task, settings in (getattr(config, "task_specific_params", None) or {}).items()
        if (pair := re.fullmatch(r"translation_(\w+)_to_(\w+)", task))
        and usage.source_language in (None, pair[1])
        and usage.target_language in (None, pair[2])
    ]
    if not fitting:
        raise UserError(
            f"{name} lists no prefix for these languages; {_ask('prefix')}, or an empty one if it needs none"
        )
    if len(fitting) > 1:
        logger.warning("%s gets the prefix '%s'; --target-language chooses another", name, fitting[0].strip())
    return fitting[0]

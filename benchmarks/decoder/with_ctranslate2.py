"""A trial of CTranslate2."""

from collections.abc import Callable
from typing import Any

import ctranslate2

from benchmarks.decoder.peers import translating
from benchmarks.decoder.trial import Documents, Trial, serve


def load(trial: Trial) -> Callable[[Documents], list[str]]:
    quantised = "int8" if trial.device == "cpu" else "int8_float16"
    workers = trial.threads if trial.device == "cpu" else 1  # a tenth faster than one worker with all the threads
    translator = ctranslate2.Translator(
        str(trial.models / "ctranslate2"),
        device=trial.device,
        compute_type="float32" if trial.precision == "fp32" else quantised,
        inter_threads=workers,
        intra_threads=trial.threads // workers,
    )

    if trial.pretrained:
        return _with_tokenizer(trial, translator)

    def search(sources: list[tuple[int, ...]], least: int, most: int) -> list[list[int]]:
        names = [list(map(str, source)) for source in sources]
        limits = {"min_decoding_length": least, "max_decoding_length": most}
        found = translator.translate_batch(
            names, beam_size=trial.beam, max_batch_size=-(-len(names) // workers), **limits
        )
        return [list(map(int, result.hypotheses[0])) for result in found]

    return translating(trial, search)


def _with_tokenizer(trial: Trial, translator: ctranslate2.Translator) -> Callable[[Documents], list[str]]:
    """Translate with T5 as CTranslate2's manual shows. It sorts the sentences by length itself."""
    from transformers import AutoTokenizer

    tokenizer: Any = AutoTokenizer.from_pretrained(str(trial.pretrained))

    def translate(documents: Documents) -> list[str]:
        lines = [f"translate English to German: {line}" for document in documents for line in document]
        sources = list(map(tokenizer.convert_ids_to_tokens, tokenizer(lines).input_ids))
        rows = 64 if trial.device == "cpu" else 512
        found = translator.translate_batch(sources, beam_size=trial.beam, max_batch_size=rows)
        return [tokenizer.convert_tokens_to_string(result.hypotheses[0]) for result in found]

    return translate


if __name__ == "__main__":
    serve(load)

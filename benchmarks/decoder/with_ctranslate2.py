"""A trial of CTranslate2."""

from collections.abc import Callable

import ctranslate2

from benchmarks.decoder.peers import translating
from benchmarks.decoder.trial import Documents, Trial, serve


def load(trial: Trial) -> Callable[[Documents], list[str]]:
    quantised = "int8" if trial.device == "cpu" else "int8_float16"
    translator = ctranslate2.Translator(
        str(trial.models / "ctranslate2"),
        device=trial.device,
        compute_type="float32" if trial.precision == "fp32" else quantised,
        intra_threads=trial.threads,
    )

    def search(sources: list[tuple[int, ...]], least: int, most: int) -> list[list[int]]:
        names = [list(map(str, source)) for source in sources]
        found = translator.translate_batch(
            names, beam_size=trial.beam, min_decoding_length=least, max_decoding_length=most
        )
        return [list(map(int, result.hypotheses[0])) for result in found]

    return translating(trial, search)


if __name__ == "__main__":
    serve(load)

"""A trial of CTranslate2."""

from collections.abc import Callable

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

    def search(sources: list[tuple[int, ...]], least: int, most: int) -> list[list[int]]:
        names = [list(map(str, source)) for source in sources]
        limits = {"min_decoding_length": least, "max_decoding_length": most}
        found = translator.translate_batch(
            names, beam_size=trial.beam, max_batch_size=-(-len(names) // workers), **limits
        )
        return [list(map(int, result.hypotheses[0])) for result in found]

    return translating(trial, search)


if __name__ == "__main__":
    serve(load)

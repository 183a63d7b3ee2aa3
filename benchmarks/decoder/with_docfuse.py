"""A trial of our engine."""

from collections.abc import Callable

from benchmarks.decoder.trial import SCALES, Documents, Trial, serve
from docfuse.api import BeamSettings, Request, Translator, Usage, load_system


def load(trial: Trial) -> Callable[[Documents], list[str]]:
    tm, lm, ilm = (trial.models / name for name in ("tm", "lm", "ilm"))
    if trial.pretrained:
        system = load_system(trial.pretrained, device=trial.device, usage=Usage(target_language="de"))
    elif trial.fusion == "none":
        system = load_system(tm, device=trial.device)
    else:
        scales = ",".join(map(str, SCALES)) if trial.fusion == "static" else trial.fusion
        system = load_system(tm, lm, ilm, scales, trial.device)
    settings = BeamSettings(beam=trial.beam, precision=trial.precision, stopping="fairseq")  # as both peers stop
    if trial.forced:
        settings = settings.model_copy(update={"max_length_ratio": 1, "max_length_extra": 1})
    # With forced lengths the peers get small batches, one for each length, so ours is limited to match.
    translator = Translator(system, settings, len(trial.documents) if trial.forced else None)
    return lambda documents: [line for lines in translator.translate(map(Request, documents)) for line in lines]


if __name__ == "__main__":
    serve(load)

"""The mini self-attention estimate of the internal LM (appendix A.3; Herold et al. 2023)."""

import copy
import math
import random
from collections.abc import Sequence
from dataclasses import replace

from torch import Tensor

from docfuse.models.ensemble import Ensemble
from docfuse.models.manifest import Training, Validation
from docfuse.models.native.folder import Model
from docfuse.models.native.scorers import LanguageScorer
from docfuse.models.native.transformer import Transformer
from docfuse.search.forced import force, make_example, sentence_scores
from docfuse.search.prompts import batches
from docfuse.search.system import assemble
from docfuse.training.recipes import Fitting
from docfuse.tuning.learning import descend

_VALIDATIONS = 5


def untrained_estimate(tm: Model) -> Model:
    """Return the TM's decoder as an LM, with a new self-attention in place of each cross-attention.

    Only the new modules are trainable.
    """
    old = tm.manifest.architecture
    tied = "none" if old.tied == "none" else "output"
    architecture = old.model_copy(update={"encoder_layers": 0, "mini_self_attention": True, "tied": tied})
    network = Transformer(architecture, len(tm.vocabulary)).to(tm.network.embedding.device)
    new = network.load_state_dict(tm.network.state_dict(), strict=False).missing_keys
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(name in new)
    manifest = tm.manifest.model_copy(update={"architecture": architecture, "source_language": None, "context": 0})
    return replace(tm, manifest=manifest, network=network)


def train_estimate(tm: Model, text: Sequence[str], valid: Sequence[str], fitting: Fitting, training: Training) -> Model:
    """Train the estimate on target sentences, and return it with the weights of its best validation.

    `training` gives the seed and the label smoothing.
    """
    model = untrained_estimate(tm)
    network, smoothing = model.network, training.label_smoothing
    positions = model.manifest.architecture.max_positions
    models = Ensemble({"lm": LanguageScorer(model)}, model.vocabulary, positions, network.embedding.device)
    train, held_out = ([make_example(models, [""], [line]) for line in lines] for lines in (text, valid))
    choices, rng = list(batches(train, len, fitting.batch, fitting.batch)), random.Random(training.seed)

    def loss() -> Tensor:
        predictions, tokens, real = force(models, rng.choice(choices))
        log_probs = predictions["lm"].log_probs[real]
        true = log_probs.gather(1, tokens[real][:, None]).mean()
        return -(1 - smoothing) * true - smoothing * log_probs.mean()

    curve: list[Validation] = []
    for update in descend([p for p in network.parameters() if p.requires_grad], loss, fitting):
        if update % math.ceil(fitting.updates / _VALIDATIONS) == 0 or update == fitting.updates:
            total = sum(sentence_scores(assemble(models, None), held_out))
            curve.append(Validation(updates=update, perplexity=math.exp(-total / sum(map(len, held_out)))))
            best = min(curve, key=lambda point: point.perplexity)
            if best is curve[-1]:
                weights = copy.deepcopy(network.state_dict())
    network.load_state_dict(weights)
    training = training.model_copy(update={"curve": curve, "best": best})
    return replace(model, manifest=model.manifest.model_copy(update={"training": training}))

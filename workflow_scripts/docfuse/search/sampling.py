"""Drawing translations at random, for DocRepair's round trips."""

from collections.abc import Sequence

import torch

from docfuse.models.scorer import Ids, Prompt
from docfuse.search.beam import length_limit
from docfuse.search.settings import BeamSettings
from docfuse.search.system import System


@torch.inference_mode()
def draw(system: System, sources: Sequence[Ids], temperature: float, generator: torch.Generator) -> list[list[int]]:
    """Sample one translation of each source from the TM alone."""
    models, end = system.models, system.models.vocabulary.symbols.eos
    limits = [length_limit(source, BeamSettings(), models.max_positions) for source in sources]
    targets: list[list[int]] = [[] for _ in sources]
    state, running = models.scorers["tm"].start("fp32"), list(range(len(sources)))
    rows = tokens = torch.zeros(0, dtype=torch.long, device=models.device)
    prompts = [Prompt((source,)) for source in sources]
    while running:
        logits = state.step(rows, tokens, prompts).logits / temperature + system.barred
        if prompts:  # at the first step, since no translation may be empty
            logits[:, end] = -torch.inf
        drawn = torch.multinomial(logits.softmax(dim=-1), 1, generator=generator)[:, 0]
        going_on = []
        for row, (number, token) in enumerate(zip(running, drawn.tolist(), strict=True)):
            if token != end and len(targets[number]) < limits[number]:
                targets[number].append(token)
                going_on.append(row)
        rows, running, prompts = rows.new_tensor(going_on), [running[row] for row in going_on], []
        tokens = drawn[rows]
    return targets

"""Learn the joint vocabulary on a sample of the parallel data."""

from itertools import compress
from pathlib import Path

import numpy as np

from docfuse.corpus.documents import count_sentences
from docfuse.methods.base import BACKWARD, FORWARD, TARGET
from docfuse.paper.models import MODELS, ModelRecord
from docfuse.subwords.learning import VocabularySettings, learn_vocabulary, save_vocabulary
from docfuse.workflow.plan import Job, TaskPlan
from docfuse.workflow.steps.corpus import plan_corpus
from docfuse.workflow.steps.import_model import plan_import


class VocabularyJob(Job):
    corpus: Path
    settings: VocabularySettings

    def run(self) -> None:
        share, rng = self.settings.sample / (2 * count_sentences(self.corpus)), np.random.default_rng(1)
        with self.corpus.open("rb") as stream:
            blocks = iter(lambda: stream.readlines(1 << 22), [])
            lines = (line for block in blocks for line in compress(block, rng.random(len(block)) < share))
            sentences = (side for line in lines for side in line.decode().removesuffix("\n").split("\t")[1:])
            save_vocabulary(learn_vocabulary(sentences, self.settings), self.output)


def plan_vocabulary(plan: TaskPlan, record: ModelRecord | None = None) -> Path:
    """The folder with a model's vocabulary. If an existing model replaces one of ours, the others take its."""

    def precedence(name: str) -> tuple[bool, int]:
        """Imported models may differ in their vocabularies. The TM's counts first, and a Hugging Face LM's last."""
        is_imported, sides = not isinstance(plan.task.models[name], Path), MODELS[name].sides
        ranks: dict[tuple[int, ...], int] = {FORWARD: -1, BACKWARD: 1} if is_imported else {}
        return plan.is_from_hugging_face(name) and sides == TARGET, ranks.get(sides, 0)

    if record and record.vocabulary:
        return plan_import(plan, record.vocabulary)
    if replaced := sorted(name for name in plan.task.models.keys() & MODELS if not MODELS[name].vocabulary):
        return plan_import(plan, min(replaced, key=precedence))
    output, corpus = plan.path(plan.layout.vocabulary), plan_corpus(plan, "parallel")
    return plan.graph.add(VocabularyJob(output=output, corpus=corpus, settings=plan.task.vocabulary))


def crosses_vocabularies(plan: TaskPlan, tm: str | None, lm: str | None) -> bool:
    """True if the config shows that the two differ in vocabulary. That of a model folder is not known here."""
    if not (tm and lm and plan.is_from_hugging_face(lm)) or isinstance(plan.task.models.get(tm), Path):
        return False
    return tm in plan.task.models or tm not in MODELS or plan_vocabulary(plan, MODELS[tm]) != plan_import(plan, lm)

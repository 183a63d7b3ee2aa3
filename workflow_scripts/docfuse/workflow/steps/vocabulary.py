"""Learn the joint vocabulary on a sample of the parallel data."""

from __future__ import annotations

from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from docfuse.corpus.documents import count_sentences
from docfuse.subwords.learning import VocabularySettings, learn_vocabulary, save_vocabulary
from docfuse.workflow.plan.job import Job
from docfuse.workflow.steps.corpus import plan_corpus

if TYPE_CHECKING:
    from docfuse.workflow.plan.task import TaskPlan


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


def plan_vocabulary(plan: TaskPlan) -> Path:
    output, corpus = plan.path(plan.layout.vocabulary), plan_corpus(plan, "parallel")
    return plan.graph.add(VocabularyJob(output=output, corpus=corpus, settings=plan.task.vocabulary))

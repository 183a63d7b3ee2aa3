"""Learn the joint vocabulary on a sample of the parallel data."""

from itertools import compress

import numpy as np

from docfuse.corpus.documents import count_sentences
from docfuse.subwords.learning import learn_vocabulary, save_vocabulary
from docfuse.workflow.plan.jobs import VocabularyJob


def run(job: VocabularyJob) -> None:
    share, rng = job.settings.sample / (2 * count_sentences(job.corpus)), np.random.default_rng(1)
    with job.corpus.open("rb") as stream:
        blocks = iter(lambda: stream.readlines(1 << 22), [])
        lines = (line for block in blocks for line in compress(block, rng.random(len(block)) < share))
        sentences = (side for line in lines for side in line.decode().removesuffix("\n").split("\t")[1:])
        save_vocabulary(learn_vocabulary(sentences, job.settings), job.output)

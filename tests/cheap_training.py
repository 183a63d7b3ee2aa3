"""Runs a workflow step as `docfuse step` does, but with fairseq's part of a training replaced.

The model is a random one, drawn from the bytes of the training data and from the recipe. So it changes exactly when a
real one would. The training step itself, which decides whether there is anything to train, is the real one.
"""

import sys
import zlib
from pathlib import Path
from unittest.mock import patch

from docfuse.cli.main import main
from docfuse.subwords.vocabulary import Vocabulary
from docfuse.workflow.steps import train

LOG = Path("trainings.log")
REAL_RUN = train.TrainJob.run


def export(job, recipe, checkpoints, folder):
    from support import random_model  # imports torch, which the data steps do without

    data = b"".join(path.read_bytes() for path in sorted(job.data.rglob("*.bin")))
    seed = zlib.crc32(data + recipe.model_dump_json().encode())
    random_model(folder, Vocabulary.load(job.vocabulary), translates=True, seed=seed)
    with LOG.open("a") as log:
        print(seed, file=log)


def run(job):
    with patch("docfuse.training.trainer.train"), patch.object(train, "_export", export):
        REAL_RUN(job)


if __name__ == "__main__":
    train.TrainJob.run = run
    sys.exit(main(["step"]))

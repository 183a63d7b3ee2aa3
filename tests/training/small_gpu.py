"""Runs in fairseq's environment: `docfuse stage`, on a pretend GPU that holds only so many subwords after an update."""

import logging
import sys

logging.basicConfig(stream=sys.stderr, level=logging.INFO)

from fairseq.tasks.fairseq_task import FairseqTask  # noqa: E402

from docfuse.cli.main import main  # noqa: E402

step, most, first = FairseqTask.train_step, int(sys.argv[1]), int(sys.argv[2])


def train_step(self, sample, model, criterion, optimizer, update_num, **options):
    if update_num >= first and sample["ntokens"] > most:
        raise RuntimeError("CUDA out of memory. Tried to allocate 20.00 MiB")
    return step(self, sample, model, criterion, optimizer, update_num, **options)


FairseqTask.train_step = train_step
sys.exit(main(["step"]))

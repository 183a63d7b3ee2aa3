"""fairseq's task and model for the second step of training, which goes on from one of our model folders.

The model is our own module, the one that also decodes. fairseq supplies the batches, the loss and the training loop.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.data import BaseWrapperDataset, LanguagePairDataset
from fairseq.dataclass import FairseqDataclass
from fairseq.models import BaseFairseqModel, register_model
from fairseq.optim.amp_optimizer import AMPOptimizer
from fairseq.tasks import register_task
from fairseq.tasks.translation import TranslationConfig, TranslationTask
from torch import Tensor, nn

from docfuse.models.contextual.base import ContextModel, Inputs
from docfuse.models.contextual.earlier import Earlier
from docfuse.models.manifest import Window, read_manifest
from docfuse.models.native.folder import load_model
from docfuse.training.binary import places_file


@dataclass
class TaskConfig(TranslationConfig):
    start: str = ""
    frozen: bool = False
    left_pad_source: bool = False


@register_task("second_step", dataclass=TaskConfig)
class Task(TranslationTask):
    def load_dataset(self, split: str, epoch: int = 1, **options: Any) -> None:
        super().load_dataset(split, epoch, **options)
        manifest, shards = read_manifest(Path(self.cfg.start)), self.cfg.data.split(":")
        if manifest.parts and manifest.window:
            shard = Path(shards[(epoch - 1) % len(shards) if split == "train" else 0])
            places = np.fromfile(places_file(shard, split), dtype=np.intc)
            self.datasets[split] = _WithEarlier(self.datasets[split], places, manifest.window)

    def optimizer_step(self, optimizer: Any, model: nn.Module, update_num: int) -> None:
        """With --amp, fairseq's own step would divide the gradients by the loss scale a second time."""
        if isinstance(optimizer, AMPOptimizer):
            optimizer.scaler.step(optimizer.optimizer)
            optimizer.scaler.update()
        else:
            optimizer.step()


class _WithEarlier(BaseWrapperDataset):
    """Adds the earlier sentences to each batch. They do not count in its size, so a batch teaches as much as a TM's."""

    def __init__(self, dataset: LanguagePairDataset, places: np.ndarray, window: Window) -> None:
        super().__init__(dataset)
        self._places, self._window = places, window

    def collater(self, samples: Sequence[dict[str, Any]]) -> dict[str, Any]:
        if not (batch := self.dataset.collater(samples)):
            return batch
        for side, count in (("src", self._window.source), ("tgt", self._window.target)):
            column = getattr(self.dataset, side)
            spans = (range(row - min(self._places[row], count), row) for row in batch["id"].tolist())
            contexts = [[column[row].numpy() for row in span] for span in spans]
            batch["net_input"][f"earlier_{side}"] = list(Earlier.of(contexts, self._window.source))
        return batch


@dataclass
class ModelConfig(FairseqDataclass):
    dropout: float = 0


@register_model("second_step", dataclass=ModelConfig)
class Model(BaseFairseqModel):
    """`stored` is the module whose weights a model folder holds."""

    def __init__(self, stored: nn.Module, network: ContextModel) -> None:
        super().__init__()
        self.stored, self._networks = stored, (network,)  # in a tuple, so that a checkpoint has each weight once

    @classmethod
    def build_model(cls, config: ModelConfig, task: Task) -> "Model":
        model = load_model(Path(task.cfg.start))
        stored = (model.contextual or model.network).requires_grad_(True)
        model.network.requires_grad_(not task.cfg.frozen)
        for module in stored.modules():
            if isinstance(module, nn.Dropout):
                module.p = config.dropout
        return cls(stored, model.contextual or ContextModel(model.network, model.manifest))

    def forward(
        self,
        src_tokens: Tensor,
        src_lengths: Tensor,
        prev_output_tokens: Tensor,
        earlier_src: Sequence[Tensor] = (),
        earlier_tgt: Sequence[Tensor] = (),
    ) -> Tensor:
        (network,), none = self._networks, Earlier.of([()] * len(src_tokens), 0).to(src_tokens.device)
        real = torch.arange(src_tokens.size(1), device=src_tokens.device) < src_lengths[:, None]
        inputs = Inputs(src_tokens, real, Earlier(*earlier_src or none), Earlier(*earlier_tgt or none))
        return network.logits(network.tm.logits, network(inputs, prev_output_tokens))

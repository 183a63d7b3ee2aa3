"""Runs a user's own fusion rule, and reports whatever goes wrong in it by the user's file and line."""

import runpy
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor

from docfuse.errors import UserError, unknown
from docfuse.search.fusion import FusionRule, Step
from docfuse.search.settings import CustomScales
from docfuse.search.states import Placed


@contextmanager
def _reported(file: Path, hint: str = "") -> Iterator[None]:
    """Turn an exception into a message with the last line of `file` that ran. `hint` is shown if none did."""
    try:
        yield
    except torch.cuda.OutOfMemoryError:  # the scheduler answers it with a smaller batch
        raise
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}".removesuffix(": ")
        if isinstance(error, SyntaxError) and error.filename == str(file):
            lines, cause = [error.lineno], error.msg
        raise UserError(f"{file}, line {lines[-1]}: {cause}" if lines else f"{file}: {cause}{hint}") from error


class _Checked(FusionRule):
    """A user's rule, whose exceptions and results are checked."""

    def __init__(self, rule: FusionRule, file: Path) -> None:
        super().__init__()
        self.rule, self._file = rule, file

    def forward(self, step: Step) -> Tensor:
        with _reported(self._file, "; the rule needs a method `forward(self, step)`"):
            scores = self.rule(step)
        # A beam's shape is read from its rows, so that no model computes what the rule did not ask for.
        tm, subwords = step.tm, len(step.barred)
        shape = [*(tm.rows.shape if isinstance(tm, Placed) else tm.hidden.shape[:2]), subwords]
        returned = f"{self._file}: {type(self.rule).__name__}.forward returned"
        if not isinstance(scores, Tensor):
            raise UserError(f"{returned} {type(scores).__name__}; it must return a tensor of the shape {shape}")
        if not _fits(list(scores.shape), shape):
            raise UserError(f"{returned} the shape {list(scores.shape)}; it must be {shape}, as that of `log_probs` is")
        return scores.to(step.barred).expand(shape)

    def applied(self, step: Step, tokens: Tensor) -> Tensor | None:
        with _reported(self._file):
            return self.rule.applied(step, tokens)


def _fits(found: list[int], wanted: list[int]) -> bool:
    """True if the shape has a score for each subword, and broadcasts to the wanted one."""
    pairs = zip(reversed(found), reversed(wanted), strict=False)
    return len(found) <= len(wanted) and found[-1:] == wanted[-1:] and all(size in (1, full) for size, full in pairs)


def custom_rule(scales: CustomScales) -> FusionRule:
    """Run the user's file, and make its rule with the given parameters."""
    with _reported(scales.file):
        names = runpy.run_path(str(scales.file))
    rules = {name: kind for name, kind in names.items() if isinstance(kind, type) and issubclass(kind, FusionRule)}
    if scales.name not in rules:
        raise unknown(f"fusion rule in {scales.file}:", scales.name, rules)
    with _reported(scales.file, "; the config's `parameters` must match"):
        return _Checked(rules[scales.name](**scales.parameters), scales.file)

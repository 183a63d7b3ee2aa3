"""The order of the calls that capture a CUDA graph, against a mock of `torch.cuda`."""

import gc
from itertools import cycle
from unittest.mock import MagicMock

import pytest
import torch

from docfuse.models.native.graphs import Replayer, recorder_for

GPU = torch.device("cuda")


@pytest.fixture
def cuda(monkeypatch):
    mock, numbers = MagicMock(OutOfMemoryError=torch.cuda.OutOfMemoryError), cycle(range(32))
    mock.Stream.side_effect = lambda _: MagicMock(cuda_stream=next(numbers))
    monkeypatch.setattr(torch, "cuda", mock)
    monkeypatch.setattr(Replayer, "failed", False)
    return mock


def calls(cuda):
    names = (name.rpartition(".")[2] if name != "stream().__exit__" else "leave" for name, _, _ in cuda.mock_calls)
    return [name for name in names if name in ("stream", "leave", "work", "capture_begin", "capture_end", "replay")]


def test_work_is_rehearsed_and_captured_on_its_own_stream_and_then_replayed(cuda):
    replayer = Replayer(recorder_for(GPU))
    for _ in range(3):
        replayer.run(cuda.work)
    captured = ["stream", "capture_begin", "work", "capture_end", "leave"]
    assert calls(cuda) == ["stream", "work", "leave", *captured, "replay", "replay"]


@pytest.mark.parametrize("in_work", [True, False])
def test_a_failed_capture_is_ended_and_the_work_is_done_on_the_usual_stream(cuda, in_work, caplog):
    cuda.work.side_effect = [None, RuntimeError("the cause") if in_work else None, None, None]
    cuda.CUDAGraph().capture_end.side_effect = RuntimeError("at the end")
    replayer = Replayer(recorder_for(GPU))
    for _ in range(3):
        replayer.run(cuda.work)
    assert calls(cuda)[3:] == ["stream", "capture_begin", "work", "capture_end", "leave", "work", "work"]
    assert ("(the cause)" if in_work else "(at the end)") in caplog.text and gc.isenabled()


def test_a_capture_without_enough_memory_is_left_to_the_scheduler(cuda):
    cuda.work.side_effect = [None, cuda.OutOfMemoryError]
    replayer = Replayer(recorder_for(GPU))
    replayer.run(cuda.work)
    with pytest.raises(cuda.OutOfMemoryError):
        replayer.run(cuda.work)
    assert calls(cuda)[-2:] == ["capture_end", "leave"] and not Replayer.failed


def test_no_two_recorders_share_a_stream(cuda):
    gc.collect()
    recorders = [recorder_for(GPU) for _ in range(33)]
    assert all(recorders[:32]) and recorders[32] is None
    del recorders[5]
    assert recorder_for(GPU)

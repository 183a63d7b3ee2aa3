"""Running the same GPU work again and again as one CUDA graph, which needs one launch instead of hundreds.

A graph repeats the recorded kernels on the recorded addresses. So the work must read all that changes from tensors
that stay where they are, write its results into such tensors, and never wait for the device or copy from the host.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol
from weakref import WeakValueDictionary

import torch

from docfuse.garbage import without_collection

logger = logging.getLogger(__name__)

Work = Callable[[], None]


class Recorder(Protocol):
    """What a device must offer to replay work."""

    def rehearse(self, work: Work) -> None:
        """Do the work, so that everything that it sets up on first use exists before it is captured."""

    def capture(self, work: Work) -> Work:
        """Record the work without doing it, and return what replays it."""


class Replayer:
    """Does a piece of work: as usual the first time, and from then on by replaying it."""

    failed = False
    """True once a capture has failed in this process. No more are tried, since each can leak memory."""

    def __init__(self, recorder: Recorder | None) -> None:
        self._recorder, self._is_rehearsed = recorder, False
        self._replay: Work | None = None

    def run(self, work: Work) -> None:
        """`work` must be the same until `forget`. It is not kept, so it may be a method of this object's owner."""
        if self._replay:
            self._replay()
        elif not self._recorder or Replayer.failed:
            work()
        elif not self._is_rehearsed:
            self._recorder.rehearse(work)
            self._is_rehearsed = True
        else:
            self._replay = self._captured(self._recorder, work)
            (self._replay or work)()

    def _captured(self, recorder: Recorder, work: Work) -> Work | None:
        try:
            return recorder.capture(work)
        except torch.cuda.OutOfMemoryError:  # the scheduler answers it with a smaller batch
            raise
        except RuntimeError as error:
            Replayer.failed, reason = True, str(error).partition("\n")[0]
            logger.warning("decoding is slower, because its step could not be captured as a CUDA graph (%s)", reason)
            return None

    def forget(self) -> None:
        """Drop the recording and free its memory, before the work's tensors are replaced."""
        self._replay, self._is_rehearsed = None, False


def recorder_for(device: torch.device) -> Recorder | None:
    """Return a recorder, or None if the device has no graphs or its streams are all taken."""
    return _CudaRecorder.on_free_stream(device) if device.type == "cuda" else None


class _CudaRecorder:
    """Records on a stream of its own, since the default stream cannot be captured."""

    # Graphs of one stream share cuBLAS's workspace, which is freed with any of them. torch has 32 streams, in turn.
    _owners: "WeakValueDictionary[int, _CudaRecorder]" = WeakValueDictionary()
    _STREAMS = 32

    def __init__(self, stream: "torch.cuda.Stream") -> None:
        self._stream = stream

    @classmethod
    def on_free_stream(cls, device: torch.device) -> "_CudaRecorder | None":
        for _ in range(cls._STREAMS):
            stream = torch.cuda.Stream(device)
            if stream.cuda_stream not in cls._owners:
                recorder = cls._owners[stream.cuda_stream] = cls(stream)
                return recorder
        return None

    def rehearse(self, work: Work) -> None:
        with self._on_own_stream():
            work()

    def capture(self, work: Work) -> Work:
        """`torch.cuda.graph` does the same, but after a failed capture it does not leave the capturing stream."""
        graph = torch.cuda.CUDAGraph()
        torch.cuda.synchronize(self._stream.device)
        torch.cuda.empty_cache()  # a graph has a memory pool of its own, and nothing can be freed while it is captured
        # Collecting garbage could destroy an older graph, which is not allowed during a capture.
        with self._on_own_stream(), without_collection():
            graph.capture_begin(capture_error_mode="thread_local")  # other threads may go on using the GPU
            try:
                work()
            except BaseException:
                with suppress(RuntimeError):  # the first error says why
                    graph.capture_end()
                raise
            graph.capture_end()
        return graph.replay

    @contextmanager
    def _on_own_stream(self) -> Iterator[None]:
        usual = torch.cuda.current_stream(self._stream.device)
        self._stream.wait_stream(usual)
        with torch.cuda.device(self._stream.device), torch.cuda.stream(self._stream):
            yield
        usual.wait_stream(self._stream)

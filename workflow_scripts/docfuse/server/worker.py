"""The one thread that translates. It takes all the requests that are waiting, so that they share batches."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from threading import Lock
from typing import TYPE_CHECKING

from docfuse.formats.segments import Segment, plain_text

if TYPE_CHECKING:
    from docfuse.translation.pipeline import Pipeline, Result

_GATHERING = 0.01  # seconds that a batch waits for requests that were sent at the same moment


class QueueFull(Exception):
    """As many requests as are allowed are waiting or being translated."""


class _Abandoned(Exception):
    """Stops a batch that is mostly for clients who have gone."""


@dataclass
class _Job:
    documents: Sequence[Sequence[Segment]]
    answer: "Future[list[list[Result]]]" = field(default_factory=Future)

    @cached_property
    def size(self) -> int:
        return sum(len(plain_text(segment.content)) for segment in chain(*self.documents))


class Worker:
    def __init__(self, make_pipeline: Callable[..., "Pipeline"], most_requests: int) -> None:
        """`make_pipeline` is called once, with the argument `progress`."""
        self.pipeline, self.most_requests = make_pipeline(progress=self._stop_if_abandoned), most_requests
        self._jobs: list[_Job] = []
        self._batch: list[_Job] = []
        self._lock, self._thread = Lock(), ThreadPoolExecutor(1, "translator")

    def submit(self, documents: Sequence[Sequence[Segment]]) -> "Future[list[list[Result]]]":
        """Queue one request. No document is context for another. Cancelling the future withdraws the request."""
        job = _Job(documents)
        with self._lock:
            self._jobs = _unanswered(self._jobs)
            if len(self._jobs) >= self.most_requests:
                raise QueueFull
            self._jobs.append(job)
        self._thread.submit(self._work)
        return job.answer

    def _work(self) -> None:
        while _unanswered(self._jobs):
            time.sleep(_GATHERING)
            with suppress(_Abandoned):
                self._isolating_failures(sorted(self._jobs, key=lambda job: job.size))  # short ones are answered first
        with self._lock:
            self._jobs, self._batch = _unanswered(self._jobs), []

    def _isolating_failures(self, jobs: list[_Job]) -> None:
        """If a batch fails, each of its requests is tried alone, so that only the one at fault gets the error."""
        self._batch = jobs = _unanswered(jobs)
        try:
            self._translate(jobs)
        except _Abandoned:
            raise
        except Exception as error:
            if len(jobs) == 1:
                with suppress(InvalidStateError):
                    jobs[0].answer.set_exception(error)
                return
        for job in _unanswered(jobs):
            self._isolating_failures([job])

    def _translate(self, jobs: list[_Job]) -> None:
        documents = (document for job in jobs for document in job.documents)
        results = self.pipeline.translate(
            replace(segment, starts_document=place == 0) for each in documents for place, segment in enumerate(each)
        )
        for job in jobs:
            own = [list(islice(results, len(document))) for document in job.documents]
            with suppress(InvalidStateError):  # its client has gone
                job.answer.set_result(own)

    def _stop_if_abandoned(self, sentences: int) -> None:
        """The pipeline calls this after each sentence. Whoever still waits is taken up by the next batch."""
        gone = sum(job.size for job in self._batch if job.answer.cancelled())
        if gone > sum(job.size for job in _unanswered(self._batch)):
            raise _Abandoned


def _unanswered(jobs: list[_Job]) -> list[_Job]:
    return [job for job in jobs if not job.answer.done()]

"""The base class of jobs. A job is one run of a workflow step, and holds only what changes its result."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from pydantic.alias_generators import to_snake

from docfuse.files import write_json
from docfuse.records import Record
from docfuse.sources.records import Source
from docfuse.workflow.layout import summary_of
from docfuse.workflow.plan.contents import Selection

_PLAIN = (str, int, float, type(None))


class Job(Record):
    """Every path in a job, other than `output`, is an input. One that no job makes counts by its content."""

    output: Path
    lineage: str = ""
    """A fingerprint of the job's settings and of those of every job before it. The graph fills it in."""
    stamp: str = ""
    """The file in which the job notes that it has finished. The graph fills it in."""
    users_files: list[Selection] = []
    """The inputs that no job makes. The graph fills them in."""
    inherits: list[str] = []
    """The stamps of the inputs that come from a user's files, however indirectly. The graph fills them in."""

    step: ClassVar[str]
    """The step's name, which counts in lineages. Unless the class states it, that of `RoundTripJob` is `round_trip`."""
    version: ClassVar[int] = 1
    """Raise it when the step's results change, or when a setting's default does. Its jobs are then run again."""
    incidental: ClassVar[tuple[str, ...]] = ()
    """The fields that change no result, and so count in no lineage."""
    is_check: ClassVar[bool] = False
    """A check runs whenever it is asked for, even if it has run before."""

    def __init_subclass__(cls) -> None:
        cls.step = vars(cls).get("step") or to_snake(cls.__name__.removesuffix("Job"))

    def run(self) -> None:
        raise NotImplementedError

    def identity(self) -> dict[str, Any]:
        own = {name: value for name, value in super().identity().items() if name not in self.incidental}
        return {"stage": self.step, "version": self.version, "output": "", "lineage": "", "stamp": "", **own}

    def named_inputs(self) -> list[tuple[Path, tuple[str, ...]]]:
        """Each input, with the names of the fields that lead to it, such as ("system", "models", "tm")."""
        return list(_paths({name: value for name, value in vars(self).items() if name != "output"}, ()))

    def inputs(self) -> list[Path]:
        return list(dict.fromkeys(path for path, _ in self.named_inputs()))

    def outside_data(self) -> list[Path]:
        """The corpora and test sets that it reads from outside the workflow. The report shows their checksums."""
        return []

    def selections(self, paths: Iterable[Path]) -> list[Selection]:
        """What the job reads of these inputs. A source reads only those files of a folder that its `members` name."""
        parts = (part for value in vars(self).values() for part in (value if isinstance(value, list) else [value]))
        patterns: dict[Path, list[str | None]] = {}
        for source in (part for part in parts if isinstance(part, Source)):
            for role, path in source.paths.items():
                if path.is_dir():
                    patterns.setdefault(path, []).append(source.members.get(role, "*"))
        found = (Selection(str(path), pattern) for path in paths for pattern in patterns.get(path, [None]))
        return list(dict.fromkeys(found))

    def write_summary(self, start: float, **entries: object) -> None:
        """Note the job's time for Table 4. `start` is `time.perf_counter()` from when the models had been loaded."""
        write_json(summary_of(self.output), {"minutes": (time.perf_counter() - start) / 60, **entries})


def _paths(value: Any, names: tuple[str, ...]) -> Iterator[tuple[Path, tuple[str, ...]]]:
    if isinstance(value, Path):
        yield value, names
    elif isinstance(value, (dict, Record)):
        for name, part in (value if isinstance(value, dict) else vars(value)).items():
            if not isinstance(part, _PLAIN):
                yield from _paths(part, (*names, name))
    elif isinstance(value, (list, tuple)) and value and not _is_point(value[0]):  # skips a grid's many points
        for item in value:
            yield from _paths(item, names)


def _is_point(value: Any) -> bool:
    return isinstance(value, tuple) and all(isinstance(part, _PLAIN) for part in value)

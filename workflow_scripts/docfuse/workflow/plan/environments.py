"""Tells the user of finished results that were made in an environment that has since been edited."""

from pathlib import Path

from docfuse.files import fingerprint, write_text
from docfuse.workflow.layout import STATE
from docfuse.workflow.plan.freshness import Freshness
from docfuse.workflow.plan.stamps import environment_of


def notice_of_edits(freshness: Freshness, folder: Path, for_the_last_time: bool) -> str | None:
    """A message about the results that none of the environments in `folder` made, if there are any.

    Once it has been given for the last time, there is none until an environment is edited again.
    """
    graph, name = freshness.graph, Path(freshness.graph.layout.root).name
    today = {"", *map(environment_of, folder.rglob("*.yaml"))}
    listing, given = STATE / f"{name}.other-environments", STATE / f"{name}.told-of-{fingerprint(sorted(today))}"
    others = (
        () if given.exists() else (path for path, old in freshness.survey().items() if old.environment not in today)
    )
    kept = [path for path in others if not graph.layout.is_replaceable(path) and freshness.is_settled(graph.jobs[path])]
    if not kept:
        return None
    write_text(listing, "".join(f"{graph.outputs[path][0]}\n" for path in kept))
    if for_the_last_time:
        given.touch()
    return (
        f"an environment in {folder} has changed since {len(kept)} of the finished results were made. That reruns "
        f"nothing. To make those results again, add `--forcerun $(cat {listing})`. "
        "To train a model again, also delete its folder under `trained`."
    )

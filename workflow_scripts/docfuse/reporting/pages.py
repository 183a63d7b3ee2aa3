"""The HTML templates. All text that goes into one is escaped."""

from collections.abc import Iterator, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined, Template


def _marked(text: str, spans: Sequence[Sequence[int]]) -> Iterator[tuple[str, bool]]:
    """Cut the text at the spans' ends, and tell for each piece whether it is one of the spans."""
    done = 0
    for start, end in sorted(map(tuple, spans)):
        if end > done:  # spans overlap where one change was made on top of another
            yield from ((text[done:start], False), (text[max(done, start) : end], True))
            done = end
    yield text[done:], False


def template(name: str) -> Template:
    loader = PackageLoader("docfuse.reporting")
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.filters["marked"] = _marked
    return jinja.get_template(name)

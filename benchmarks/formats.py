"""Measures how the time to parse and write a document grows with its size, in each format.

    python -m benchmarks.formats [--changed] [CASE ...]

Each case is made with `--size` units and with ten times as many. Every segment comes back as it is, so that its source
is copied. With `--changed` each gets one more letter, so that all markup is written anew. The times are CPU seconds,
the least of `--repeats` runs.
"""

import argparse
import gc
import io
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from docfuse.formats import docx, html, markdown, po, srt, webvtt, xliff
from docfuse.formats.segments import DocumentFormat, Input

_TAGGED = "We bought the <b>old house</b> in town.\n"
_MARKED = "We bought the *old* [house](a.md) in `town`.\n"
_CODED = 'We bought the <g id="1">old house</g> in <x id="2"/>. '
_RUNS = "<w:r><w:t>We bought the </w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t>old house. </w:t></w:r>"
_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"


def _cues(texts: list[str], separator: str) -> str:
    times = [f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}{separator}000" for n in range(len(texts) + 1)]
    return "".join(f"{n + 1}\n{times[n]} --> {times[n + 1]}\n{text}\n" for n, text in enumerate(texts))


def _units(sources: list[str]) -> str:
    units = "".join(f'<trans-unit id="{n}"><source>{text}</source></trans-unit>\n' for n, text in enumerate(sources))
    return f'<xliff version="1.2"><file><body>{units}</body></file></xliff>'


def _messages(texts: list[str]) -> str:
    return "".join(f'#, c-format\nmsgid "{n}"\n{text}msgstr ""\n\n' for n, text in enumerate(texts))


def _package(body: str) -> bytes:
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        types = f'<Types><Override PartName="/word/document.xml" ContentType="{_WORD}"/></Types>'
        archive.writestr("[Content_Types].xml", types)
        archive.writestr("word/document.xml", f"<w:document><w:body>{body}</w:body></w:document>")
    return stream.getvalue()


CASES: dict[str, tuple[DocumentFormat, Callable[[int], str | bytes]]] = {
    "srt": (srt.DOCUMENT, lambda n: _cues(["We wanted to\n", "buy it.\n" + _TAGGED] * (n // 2), ",")),
    "srt-cue": (srt.DOCUMENT, lambda n: _cues([_TAGGED * n], ",")),
    "vtt": (webvtt.DOCUMENT, lambda n: "WEBVTT\n\n" + _cues([_TAGGED] * n, ".")),
    "vtt-cue": (webvtt.DOCUMENT, lambda n: "WEBVTT\n\n" + _cues([_TAGGED * n], ".")),
    "html": (html.DOCUMENT, lambda n: f"<p>{_TAGGED}" * n),
    "html-paragraph": (html.DOCUMENT, lambda n: f"{_TAGGED}<br>" * n),
    "html-table": (html.DOCUMENT, lambda n: "<table>" + f"<tr><td>{_TAGGED}<td>No" * n),
    "markdown": (markdown.DOCUMENT, lambda n: f"{_MARKED}\n" * n),
    "markdown-paragraph": (markdown.DOCUMENT, lambda n: _MARKED * n),
    "markdown-table": (markdown.DOCUMENT, lambda n: "a | b\n-|-\n" + f"No | {_MARKED}" * n),
    "po": (po.DOCUMENT, lambda n: _messages(['"We bought %d old houses in %s.\\n"\n'] * n)),
    "po-message": (po.DOCUMENT, lambda n: _messages(['"We bought %d old houses in %s.\\n"\n' * n])),
    "xliff": (xliff.DOCUMENT, lambda n: _units([_CODED] * n)),
    "xliff-unit": (xliff.DOCUMENT, lambda n: _units([_CODED * n])),
    "docx": (docx.DOCUMENT, lambda n: _package(f"<w:p>{_RUNS}</w:p>" * n)),
    "docx-paragraph": (docx.DOCUMENT, lambda n: _package(f"<w:p>{_RUNS * n}</w:p>")),
    "docx-table": (
        docx.DOCUMENT,
        lambda n: _package(f"<w:tbl>{f'<w:tr><w:tc><w:p>{_RUNS}</w:p></w:tc></w:tr>' * n}</w:tbl>"),
    ),
}


def seconds(kind: DocumentFormat, path: Path, added: list[str]) -> float:
    gc.collect()
    start = time.process_time()
    parsed = kind.parse(Input(path))
    b"".join(parsed.write([*segment.content, *added] for segment in parsed.segments))
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"by default all of: {', '.join(CASES)}")
    parser.add_argument("--size", type=int, default=400)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--changed", action="store_true")
    arguments = parser.parse_args()
    added = ["x"] if arguments.changed else []
    print("| case | seconds | at ten times the size | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "small"), Path(folder, "large")]
        for name in arguments.cases or CASES:
            kind, make = CASES[name]
            for path, data in zip(paths, (make(arguments.size), make(10 * arguments.size)), strict=True):
                path.write_bytes(data if isinstance(data, bytes) else data.encode())
            runs = [[seconds(kind, path, added) for path in paths] for _ in range(arguments.repeats)]
            small, large = map(min, zip(*runs, strict=True))
            print(f"| {name} | {small:.3f} | {large:.3f} | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    main()

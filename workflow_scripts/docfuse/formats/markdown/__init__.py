"""Markdown: CommonMark with GitHub's extensions, maths and front matter.

markdown-it-py finds the blocks and their inline markup. Each translated block is then put back into the file's own
lines. Rendering the whole file again, as mdformat does, would change its bullets, tables, links and blank lines too.
"""

from docfuse.formats.segments import DocumentFormat, Input, Parsed
from docfuse.garbage import without_collection


@without_collection()
def parse(source: Input) -> Parsed:
    from docfuse.formats.markdown.blocks import parse_markdown  # markdown-it-py is slow to import

    return parse_markdown(source.text().replace("\r", "\n"), source.file, source.languages)


DOCUMENT = DocumentFormat("markdown", (".md", ".markdown", ".mdown", ".mkd"), parse)

"""OPUS's monolingual XML, with one file for each document."""

from docfuse.formats.base import ONE_LANGUAGE, Format, Reading, Rows, UserError, as_document
from docfuse.formats.opus_moses import subtitle_id
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.archives import each_file
from docfuse.formats.plumbing.xml import Malformed, elements


def read(reading: Reading) -> Rows:
    """Each <s> element is a sentence. A few of OPUS's files are malformed; those are dropped and counted."""
    good = bad = 0
    for name, raw in each_file(reading.files["target"]):
        try:
            # A sentence's text is split by <time/> marks, or has each word in a <w>.
            texts = (" ".join(" ".join(element.itertext()).split()) for element in elements(raw, name, "s"))
            sentences = list(limits.one_document(texts, name))
        except Malformed:
            bad += 1
            reading.repairs["malformed XML files dropped"] += 1
        else:
            good += 1
            yield from as_document(subtitle_id(name), zip(sentences))
    if bad > good:
        raise UserError(f"{reading.files['target']}: most files are not well-formed XML; check the source's `format`")


FORMAT = Format("opus-xml", ONE_LANGUAGE, read)

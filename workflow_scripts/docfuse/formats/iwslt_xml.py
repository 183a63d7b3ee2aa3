"""IWSLT's validation and test sets. They have the shape of WMT's SGML, but their entities stand for characters."""

from docfuse.formats import wmt_sgml
from docfuse.formats.base import ONE_OR_TWO_SIDES, Format, suffixes
from docfuse.formats.iwslt_tags import unescape_xml

FORMAT = Format(
    "iwslt-xml",
    ONE_OR_TWO_SIDES,
    lambda reading: wmt_sgml.read(reading, unescape_xml),
    recognises=lambda name: name.startswith("IWSLT") and ".xml" in suffixes(name),
)

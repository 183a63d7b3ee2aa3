"""What a file says about itself: its character set and its language."""

import io
import re

from docfuse.errors import UserError
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.text import decompressed, text_lines
from docfuse.formats.segments import Input

XML_ENCODING = r"""\A\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)"""

_HEAD = 1 << 16  # bytes, in which a declaration is looked for
# Files that declare Latin-1 often use Windows's quotes and dashes. A declaration that reads as ASCII is not in UTF-16.
_MEANT = {"iso-8859-1": "cp1252", "us-ascii": "utf-8", "ascii": "utf-8", "utf-16": "utf-8", "charset": "utf-8"}


def declared_text(source: Input, declaration: str) -> str:
    """Read a file in the character set that it declares, unless a byte-order mark or the user names another.

    `declaration` is a pattern whose last matching group is the character set.
    """
    data, encoding = source.data(), source.encoding
    with decompressed(io.BytesIO(data), source.file) as stream:
        found = re.search(declaration, stream.read(_HEAD).decode("latin-1"), re.IGNORECASE)
    if found and encoding == "utf-8":
        name = found[found.lastindex or 0]
        encoding = _MEANT.get(name.lower(), name)
    lines = text_lines(io.BytesIO(data), source.file, encoding, longest=limits.DOCUMENT)
    return "".join(f"{line}\n" for line in limits.one_document(lines, source.file))


def declaring_utf8(text: str, declaration: str) -> str:
    def replace(found: re.Match[str]) -> str:
        name = found[group := found.lastindex or 0]
        return found[0] if name.lower() == "utf-8" else found[0][: found.start(group) - found.start()] + "UTF-8"

    return re.sub(declaration, replace, text, flags=re.IGNORECASE)


def language_of(tag: str) -> str:
    """The language without its region or script: `pt` for `pt_BR` and for `PT-br`."""
    return re.split(r"[-_@.]", tag.strip().lower())[0]


def check_target_language(tag: str, source: Input, line: int) -> None:
    """Refuse a bilingual file that is meant for another language than the system writes."""
    target = source.languages[1]
    if tag.strip() and language_of(tag) != language_of(target):
        raise UserError(
            f"{source.file}, line {line}: the file is for the language '{tag.strip()}', but the translation would be "
            f"in '{target}'; choose a system for that language, or correct the file"
        )

"""Writing documents as the paper's sources lay them out. A document is a list of (English, other language) pairs."""

import base64
import gzip
from xml.sax.saxutils import escape


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


def news_commentary(documents):
    return gzip.compress("".join(lines(f"{de}\t{en}" for en, de in d) + "\t\n" for d in documents).encode())


def paracrawl(documents):
    return gzip.compress(lines(f"{en}\t{de}" for document in documents for en, de in document).encode())


def newscrawl(documents):
    def field(between, document):
        return base64.b64encode(between.join(de for _, de in document).encode()).decode()

    return gzip.compress(lines("\t".join(["20110102", field("\n", d), field(" ", d)]) for d in documents).encode())


def sgml(documents, side, write=str, first_id=1):
    rows = ['<srcset setid="test" srclang="any">']
    for number, document in enumerate(documents, first_id):
        segments = (f'<seg id="{n}"> {write(pair[side])} </seg>' for n, pair in enumerate(document, 1))
        rows += [f'<doc sysid="ref" docid="{number}" genre="news">', "<p>", *segments, "</p>", "</doc>"]
    return lines([*rows, "</srcset>"])


def iwslt_xml(documents, side):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<mteval>\n{sgml(documents, side, escape)}</mteval>\n'


def wmt_xml(documents):
    def side(tag, language, document, index):
        segments = "".join(f'<seg id="{n}">{escape(pair[index])}</seg>' for n, pair in enumerate(document, 1))
        return f'<{tag} lang="{language}"><p>{segments}</p></{tag}>'

    sides = (side("src", "en", d, 0) + side("ref", "cs", d, 0) + side("ref", "de", d, 1) for d in documents)
    return "<dataset>" + "".join(f'<doc id="d{n}">{text}</doc>' for n, text in enumerate(sides)) + "</dataset>"


def train_tags(documents, side):
    rows = []
    for number, document in enumerate([[], *documents]):  # some talks have no text
        tags = [f'<doc docid="{number}" genre="lectures">', "<url>talk</url>", "<title>A & B</title>"]
        rows += [*tags, *(escape(pair[side]) for pair in document), "<reviewer></reviewer>", "</doc>"]
    return lines(f" {row}" if side == 0 else f"{row} " for row in rows)


def moses(films):
    """`films` maps `year/film/subtitle` to its document."""
    rows = [
        (en, de, f"de/{name}.xml.gz\ten/{name}9.xml.gz\t{n}\t{n} {n + 1}")
        for name, document in films.items()
        for n, (en, de) in enumerate(document, 1)
    ]
    return {f"OpenSubtitles.de-en.{end}": lines(row[n] for row in rows) for n, end in enumerate(["en", "de", "ids"])}


def opus_xml(document):
    sentences = (
        f'<s id="{n}">\n<time id="T{n}S" value="0" />\n{escape(pair[-1])}\n<time id="T{n}E" value="0" />\n</s>'
        for n, pair in enumerate(document, 1)
    )
    meta = "<meta><subtitle><language>German</language></subtitle></meta>"
    return f'<?xml version="1.0" encoding="utf-8"?>\n<document id="1">\n{lines(sentences)}{meta}</document>\n'

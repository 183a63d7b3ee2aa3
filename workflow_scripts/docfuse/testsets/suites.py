"""Challenge sets as items: a user's own in JSON Lines, and the published suites besides ContraPro."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

from pydantic import Field, ValidationError, field_validator

from docfuse.errors import UserError, unknown
from docfuse.formats.json_lines import objects
from docfuse.formats.lines import read_aligned, read_json_file, read_tidy_rows, tidy
from docfuse.formats.reading import Reading
from docfuse.records import Record
from docfuse.testsets.passages import Passage

Suite = Callable[[Reading], Iterator[Passage]]
_FREQUENCIES = (20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)


class _Item(Record):
    source: str = Field(pattern=r"\S")
    reference: str = Field(pattern=r"\S")
    source_context: list[str] = []
    reference_context: list[str] = []
    wrong: list[str] = []
    expected: list[str] = []
    forbidden: list[str] = []
    labels: dict[str, str | int | bool] = {}
    document: str | int | None = None
    id: str | int | None = None

    @field_validator("source_context", "reference_context", "wrong", "expected", "forbidden", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return [text for text in value if text != ""] if isinstance(value, list) else [value] if value else []


def _item(reading: Reading, source: list[str], reference: list[str], wrong: list[str], **others: Any) -> Passage:
    """The last sentence of each side is scored."""
    source, reference, wrong = ([tidy(text, reading.repairs) for text in texts] for texts in (source, reference, wrong))
    return Passage(source[-1:], reference[-1:], source[:-1], reference[:-1], wrong, **others)


def _own(reading: Reading, is_contrastive: bool) -> Iterator[Passage]:
    for place, fields in objects(reading.files["items"], reading.encoding):
        if not fields:
            continue
        for key in fields.keys() - _Item.model_fields.keys():
            raise UserError(f"{place}: {unknown('key', key, _Item.model_fields)}")
        try:
            item = _Item.model_validate(fields)
        except ValidationError as error:
            raise UserError(f"{place}: {error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}") from None
        if is_contrastive and (not item.wrong or len(item.source_context) != len(item.reference_context)):
            raise UserError(f"{place}: an item needs `wrong`, and as much `reference_context` as `source_context`")
        if not (is_contrastive or item.expected or item.forbidden):
            raise UserError(f"{place}: a targeted item needs `expected` or `forbidden`")
        yield _item(
            reading,
            [*item.source_context, item.source],
            [*item.reference_context, item.reference],
            item.wrong,
            labels={kind: str(label) for kind, label in item.labels.items()},
            origin=None if item.document is None else str(item.document),
            expected=[tidy(text, reading.repairs) for text in item.expected],
            forbidden=[tidy(text, reading.repairs) for text in item.forbidden],
        )


def _published(name: str) -> Callable[[Callable[[Reading, Any], Iterator[Passage]]], Suite]:
    """For a suite that is one JSON file."""

    def wrap(parse: Callable[[Reading, Any], Iterator[Passage]]) -> Suite:
        @wraps(parse)
        def read(reading: Reading) -> Iterator[Passage]:
            try:
                yield from parse(reading, read_json_file(reading.files["items"], reading.encoding))
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                raise UserError(f"{reading.files['items']} is not the JSON of {name}; check the `format`") from error

        return read

    return wrap


@_published("Bawden et al.'s anaphora or lexical choice")
def _bawden(reading: Reading, blocks: Any) -> Iterator[Passage]:
    for key in sorted(blocks, key=int):
        block = blocks[key]
        for example in block.get("examples") or [{"src": block["src"], "trg": pair} for pair in block["trg"]]:
            pair, kind = example["trg"], "correct" if "correct" in example["trg"] else "semi-correct"
            labels = {"type": pair.get("type") or block["type"], "block": key}
            labels |= {"reference": kind} if "src" in block else {}
            yield _item(reading, example["src"], pair[kind], pair["incorrect"][-1:], labels=labels, origin=key)


@_published("Voita et al.'s consistency sets")
def _voita(reading: Reading, items: Any) -> Iterator[Passage]:
    from sacremoses import MosesDetokenizer  # slow to import

    english, russian = MosesDetokenizer("en"), MosesDetokenizer("ru")
    for item in items:
        source = [english.detokenize(text.split()) for text in item["src"].split(" _eos ")]
        versions = [[russian.detokenize(text.split()) for text in version.split(" _eos ")] for version in item["dst"]]
        reference = versions.pop(item["true_ind"])
        labels = {"distance": str(item["ctx_dist"])} if "ctx_dist" in item else {}
        yield _item(reading, source, reference, [version[-1] for version in versions], labels=labels)


@_published("ContraWSD or MuCoW")
def _word_senses(reading: Reading, items: Any) -> Iterator[Passage]:
    for item in items:
        labels = {"sense": f"{item['ambig word']}:{item['sense']}"}
        if counts := [value for key, value in item.items() if key.startswith("frequency of sense/ambig word")]:
            seen = int(counts[0].split("/")[0])
            labels["frequency"] = next((f"<={most}" for most in _FREQUENCIES if seen <= most), f">{_FREQUENCIES[-1]}")
        elif "origin" in item:
            labels["corpus"] = item["origin"]
        if wrong := [error["contrastive"] for error in item["errors"]]:
            yield _item(reading, [item["source"]], [item["reference"]], wrong, labels=labels)
        else:
            reading.repairs["items without a wrong version skipped"] += 1


def _mucow_translation(reading: Reading) -> Iterator[Passage]:
    rows = read_aligned([*reading.sides, reading.files["key"]], reading.encoding)
    for number, (source, reference, key) in enumerate(rows, 1):
        if len(fields := key.split("\t")) != 5:
            raise UserError(f"{reading.files['key']}, line {number}: expected five fields between tabs")
        words = {"expected": fields[3].split(), "forbidden": fields[4].split()}
        yield _item(reading, [source], [reference], [], labels={"corpus": fields[1]}, **words)


def _mt_geneval(reading: Reading) -> Iterator[Passage]:
    files = reading.files
    rows = read_tidy_rows([*reading.sides, files["flipped"]], reading.encoding, reading.repairs)
    for number, (line, reference, flipped) in enumerate(rows, 1):
        if line.count("<sep>") != 1:
            raise UserError(f"{files['source']}, line {number}: expected `context <sep> sentence`")
        context, sentence = (half.strip() for half in line.split("<sep>"))
        yield Passage([sentence], [reference], [context] if context else [], wrong=[flipped])


SUITES: dict[str, Suite] = {
    "contrastive": lambda reading: _own(reading, is_contrastive=True),
    "targeted": lambda reading: _own(reading, is_contrastive=False),
    "bawden": _bawden,
    "voita": _voita,
    "contrawsd": _word_senses,
    "mucow": _word_senses,
    "mucow-translation": _mucow_translation,
    "mt-geneval": _mt_geneval,
}

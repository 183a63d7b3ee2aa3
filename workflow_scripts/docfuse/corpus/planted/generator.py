"""Generates the planted corpus in balanced families of documents, and writes it in the real corpora's formats."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Annotated

from pydantic import Field

from docfuse.corpus.documents import Document
from docfuse.corpus.planted import cohesion
from docfuse.corpus.planted.scenes import AMBIGUITIES, Ambiguous, words
from docfuse.files import write_json, write_text
from docfuse.records import Record

FAMILY = 6  # the least number of documents in which two and three classes are both balanced
CONTEXT = 2
_PARALLEL_FILES = [f"{split}.{language}" for split in ("parallel", "valid", "test") for language in ("en", "de")]
FILES = [
    *_PARALLEL_FILES,
    *(f"pronouns.{part}.{language}" for part in ("text", "context") for language in ("en", "de")),
    *("mono.de", "pronouns.json", "professions.en", "professions.original.de", "professions.flipped.de"),
]
COHESION_FILES = [*_PARALLEL_FILES, *cohesion.ITEM_FILES]
MEAN_SIZES = dict.fromkeys(("parallel", "mono", "valid", "test"), (7, 29.4))
MEAN_SIZES |= {"pronouns": (3, 4.7), "professions": (2, 5)}
"""The sentences and the German words that a document or challenge item of each part has on average."""
Count = Annotated[int, Field(gt=0, multiple_of=FAMILY)]


class Planted(Record):
    """How many documents or challenge items to generate, in multiples of 6."""

    seed: int = 1
    parallel: Count = 1500
    mono: Count = 3000
    valid: Count = 36
    test: Count = 60
    pronouns: Count = 420
    professions: Count = 120
    cohesion: Count | None = None
    """Generate the other corpus, which has repeated words and distant cues, with this many items to test each."""

    @property
    def files(self) -> list[str]:
        return COHESION_FILES if self.cohesion else FILES

    def size_of(self, file: str) -> tuple[float, float, float]:
        """The documents or items, the sentences and the German words that one of the `files` has on average."""
        part = file.partition(".")[0]
        count = self.cohesion if self.cohesion and file in cohesion.ITEM_FILES else getattr(self, part)
        sentences, words = (cohesion.MEAN_SIZES if self.cohesion else MEAN_SIZES)[part]
        return count, count * sentences, count * words


@dataclass(frozen=True)
class Plant:
    """An ambiguous sentence in its document, with the class that its cue gives it and the distance to that cue."""

    sentence: Ambiguous
    answer: str
    distance: int
    window: Document  # the sentence, with up to CONTEXT before it

    @property
    def scene(self) -> Document:
        """The cue and the ambiguous sentence, without the sentences between them."""
        return [self.window[-1 - self.distance], self.window[-1]]

    @property
    def wrong(self) -> dict[str, str]:
        return {name: text for name, text in self.sentence.german.items() if name != self.answer}


@dataclass(frozen=True)
class Story:
    document: Document
    plants: dict[str, Plant]


def _family(rng: Random) -> list[Story]:
    """Six documents with the same ambiguous English and each class equally often, so a sentence-level TM cannot beat
    chance.
    """
    sentences = {name: ambiguity.sentence(rng) for name, ambiguity in AMBIGUITIES.items()}
    answers = {
        name: rng.sample(ambiguity.classes * (FAMILY // len(ambiguity.classes)), FAMILY)
        for name, ambiguity in AMBIGUITIES.items()
    }
    stories = []
    for member in range(FAMILY):
        story = Story([], {})
        for name in rng.sample(list(AMBIGUITIES), len(AMBIGUITIES)):
            sentence, answer = sentences[name], answers[name][member]
            asides = [tuple(rng.choice(words().asides))] if rng.random() < 1 / 3 else []
            cue = AMBIGUITIES[name].cue(rng, answer)
            story.document.extend([cue, *asides, (sentence.english, sentence.german[answer])])
            story.plants[name] = Plant(sentence, answer, 1 + len(asides), story.document[-CONTEXT - 1 :])
        stories.append(story)
    return stories


def _stories(seed: str, count: int, barred: set[tuple[tuple[str, ...], ...]]) -> list[Story]:
    """Generate `count` documents in whole families, skipping any family that holds a barred document or scene."""
    rng, stories = Random(seed), list[Story]()
    while len(stories) < count:
        family = _family(rng)
        texts = (text for s in family for text in (s.document, *(p.scene for p in s.plants.values())))
        if barred.isdisjoint(map(tuple, texts)):
            stories += family
    return stories[:count]


def generate(sizes: Planted, folder: Path) -> None:
    """Write the corpus. No test document and no challenge item occurs in the training data."""
    if sizes.cohesion:
        _generate_cohesion(sizes, sizes.cohesion, folder)
        return

    def split(name: str, barred: Iterable[Document] = ()) -> list[Story]:
        return _stories(f"{sizes.seed} {name}", getattr(sizes, name), set(map(tuple, barred)))

    valid, test = split("valid"), split("test")
    pronouns = [story.plants["pronoun"] for story in split("pronouns")]
    professions = [story.plants["profession"] for story in split("professions")]
    held_out = [story.document for story in valid + test] + [plant.scene for plant in pronouns + professions]

    for name, stories in (("valid", valid), ("test", test), ("parallel", split("parallel", held_out))):
        _write_side(folder / f"{name}.en", stories, 0)
        _write_side(folder / f"{name}.de", stories, 1)
    _write_side(folder / "mono.de", split("mono", held_out), 1)
    _write_contrapro(folder, pronouns)
    _write_mt_geneval(folder, professions)


def _generate_cohesion(sizes: Planted, count: int, folder: Path) -> None:
    tests = {name: make(Random(f"{sizes.seed} {name}"), count) for name, make in cohesion.ITEM_FILES.items()}
    for name, items in tests.items():
        _write(folder / name, (item.as_json() for item in items))
    barred = {item.scene for items in tests.values() for item in items}
    for name in ("valid", "test", "parallel"):
        documents = cohesion.documents(Random(f"{sizes.seed} {name}"), getattr(sizes, name), barred)
        for side, language in enumerate(("en", "de")):
            _write_side(folder / f"{name}.{language}", [Story(document, {}) for document in documents], side)


def _write(path: Path, lines: Iterable[str]) -> None:
    write_text(path, "".join(f"{line}\n" for line in lines))


def _write_side(path: Path, stories: list[Story], side: int) -> None:
    _write(path, ("".join(f"{segment[side]}\n" for segment in story.document) for story in stories))


def _contrapro_item(number: int, plant: Plant) -> dict[str, object]:
    return {
        "document id": f"planted_{number}.de",
        "src segment": plant.sentence.english,
        "ref segment": plant.sentence.german[plant.answer],
        "src pronoun": "it",
        "ref pronoun": plant.answer,
        "ante distance": plant.distance,
        "intrasegmental": False,
        "errors": [{"contrastive": line, "replacement": name} for name, line in plant.wrong.items()],
    }


def _write_contrapro(folder: Path, plants: list[Plant]) -> None:
    text: Document = []
    context: Document = []
    for plant in plants:
        *before, (english, german) = plant.window
        for candidate in (german, *plant.wrong.values()):
            text.append((english, candidate))
            context += [("", "")] * (CONTEXT - len(before)) + before
    write_json(folder / "pronouns.json", [_contrapro_item(n, plant) for n, plant in enumerate(plants, 1)])
    for side, language in enumerate(("en", "de")):
        _write(folder / f"pronouns.text.{language}", (segment[side] for segment in text))
        _write(folder / f"pronouns.context.{language}", (segment[side] for segment in context))


def _write_mt_geneval(folder: Path, plants: list[Plant]) -> None:
    """MT-GenEval's format has only one sentence of context, so the cue is written as that sentence."""
    _write(folder / "professions.en", (f"{p.scene[0][0]} <sep> {p.sentence.english}" for p in plants))
    _write(folder / "professions.original.de", (plant.window[-1][1] for plant in plants))
    _write(folder / "professions.flipped.de", (text for plant in plants for text in plant.wrong.values()))

"""The three planted ambiguities: pronoun, formality and profession.

A cue sentence fixes a class, such as a noun's gender. A later sentence is the same in English for every class, but its
German depends on the class.
"""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from docfuse.corpus.planted import lexicon as words
from docfuse.corpus.planted.lexicon import Pair


@dataclass(frozen=True)
class Ambiguous:
    english: str
    german: dict[str, str]  # by class


@dataclass(frozen=True)
class Ambiguity:
    classes: tuple[str, ...]
    cue: Callable[[Random, str], Pair]
    sentence: Callable[[Random], Ambiguous]


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _noun_cue(rng: Random, pronoun: str) -> Pair:
    noun = rng.choice(words.NOUNS[pronoun])
    is_object = rng.random() < 0.6
    determiner, forms = rng.choice(list((words.ACCUSATIVE if is_object else words.NOMINATIVE).items()))
    if determiner == "a" and noun[0][0] in "aeiou":
        determiner = "an"
    english, german = (
        f"{determiner} {noun[0]}",
        f"{forms.split()[list(words.NOUNS).index(pronoun)]} {noun[1]}",
    )
    time = rng.choice(words.PAST_TIMES)
    if is_object:
        subject, verb = rng.choice(words.SUBJECTS), rng.choice(words.PARTICIPLES)
        pair = (f"{subject[0]} {verb[0]} {english} {time[0]}.", f"{subject[1]} {time[1]} {german} {verb[1]}.")
    else:
        verb = rng.choice(words.ARRIVALS)
        pair = rng.choice(
            [
                (f"{english} {verb[0]} {time[0]}.", f"{german} ist {time[1]} {verb[1]}."),
                (f"here is {english}.", f"hier ist {german}."),
                (f"where is {english}?", f"wo ist {german}?"),
            ]
        )
    return _capital(pair[0]), _capital(pair[1])


def _it_sentence(rng: Random) -> Ambiguous:
    degree, quality = rng.choice(words.DEGREES), rng.choice(words.QUALITIES)
    english, german = rng.choice(
        [
            ("It is {}.", "{} ist {}."),
            ("It was {}.", "{} war {}."),
            ("Unfortunately it is {}.", "leider ist {} {}."),
            ("Perhaps it is {}.", "vielleicht ist {} {}."),
            ("I think it is {}.", "ich glaube, {} ist {}."),
        ]
    )
    return Ambiguous(
        english.format(f"{degree[0]} {quality[0]}"),
        {pronoun: _capital(german.format(pronoun, f"{degree[1]} {quality[1]}")) for pronoun in words.NOUNS},
    )


def _greeting_cue(rng: Random, address: str) -> Pair:
    greeting = rng.choice(words.GREETINGS)
    if address == "du":
        name = rng.choice(words.FIRST_NAMES)
        return f"{greeting[0]}, {name}!", f"{greeting[1]}, {name}!"
    title, name = rng.choice(words.TITLES), rng.choice(words.SURNAMES)
    return f"{greeting[0]}, {title[0]} {name}!", f"{greeting[1]}, {title[1]} {name}!"


def _you_sentence(rng: Random) -> Ambiguous:
    if rng.random() < 0.25:
        mood = rng.choice(words.MOODS)
        english, familiar, polite, rest = f"Are you {mood[0]}?", "Bist", "Sind", mood[1]
    else:
        opening, familiar, polite = rng.choice(words.MODALS)
        activity, time = rng.choice(words.ACTIVITIES), rng.choice(words.NEXT_TIMES)
        english, rest = f"{opening} {activity[0]} {time[0]}?", f"{time[1]} {activity[1]}"
    return Ambiguous(english, {"du": f"{familiar} du {rest}?", "Sie": f"{polite} Sie {rest}?"})


def _relative_cue(rng: Random, gender: str) -> Pair:
    relative, visit = rng.choice(words.RELATIVES[gender]), rng.choice(words.VISITS)
    time = rng.choice(words.NEXT_TIMES)
    my = "Mein" if gender == "masculine" else "Meine"
    return f"My {relative[0]} {visit[0]} {time[0]}.", f"{my} {relative[1]} {visit[1]} {time[1]}."


def _profession_sentence(rng: Random) -> Ambiguous:
    job, degree, mood = rng.choice(words.PROFESSIONS), rng.choice(words.DEGREES), rng.choice(words.MOODS)
    rest = f"ist {degree[1]} {mood[1]}."
    return Ambiguous(
        f"The {job[0]} is {degree[0]} {mood[0]}.",
        {"masculine": f"Der {job[1]} {rest}", "feminine": f"Die {job[1]}in {rest}"},
    )


AMBIGUITIES = {
    "pronoun": Ambiguity(tuple(words.NOUNS), _noun_cue, _it_sentence),
    "formality": Ambiguity(("du", "Sie"), _greeting_cue, _you_sentence),
    "profession": Ambiguity(tuple(words.RELATIVES), _relative_cue, _profession_sentence),
}

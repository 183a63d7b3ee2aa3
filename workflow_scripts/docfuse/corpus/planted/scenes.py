"""The three planted ambiguities: pronoun, formality and profession.

A cue sentence fixes a class, such as a noun's gender. A later sentence is the same in English for every class, but its
German depends on the class.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from types import SimpleNamespace

Pair = tuple[str, str]
"""An English text and its German."""


@cache
def words() -> SimpleNamespace:
    """The lists in `lexicon.yaml`."""
    import yaml  # not in every environment that reads a config's records

    return SimpleNamespace(**yaml.safe_load(Path(__file__).with_name("lexicon.yaml").read_bytes()))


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
    noun = rng.choice(words().nouns[pronoun])
    is_object = rng.random() < 0.6
    determiner, forms = rng.choice(list((words().accusative if is_object else words().nominative).items()))
    if determiner == "a" and noun[0][0] in "aeiou":
        determiner = "an"
    english = f"{determiner} {noun[0]}"
    german = f"{forms.split()[list(words().nouns).index(pronoun)]} {noun[1]}"
    time = rng.choice(words().past_times)
    if is_object:
        subject, verb = rng.choice(words().subjects), rng.choice(words().participles)
        pair = (f"{subject[0]} {verb[0]} {english} {time[0]}.", f"{subject[1]} {time[1]} {german} {verb[1]}.")
    else:
        verb = rng.choice(words().arrivals)
        arrival = (f"{english} {verb[0]} {time[0]}.", f"{german} ist {time[1]} {verb[1]}.")
        statement = (f"here is {english}.", f"hier ist {german}.")
        question = (f"where is {english}?", f"wo ist {german}?")
        pair = rng.choice([arrival, statement, question])
    return _capital(pair[0]), _capital(pair[1])


def _it_sentence(rng: Random) -> Ambiguous:
    degree, quality = rng.choice(words().degrees), rng.choice(words().qualities)
    english, german = rng.choice(words().it_sentences)
    versions = {pronoun: _capital(german.format(pronoun, f"{degree[1]} {quality[1]}")) for pronoun in words().nouns}
    return Ambiguous(english.format(f"{degree[0]} {quality[0]}"), versions)


def _greeting_cue(rng: Random, address: str) -> Pair:
    greeting = rng.choice(words().greetings)
    if address == "du":
        name = rng.choice(words().first_names)
        return f"{greeting[0]}, {name}!", f"{greeting[1]}, {name}!"
    title, name = rng.choice(words().titles), rng.choice(words().surnames)
    return f"{greeting[0]}, {title[0]} {name}!", f"{greeting[1]}, {title[1]} {name}!"


def _you_sentence(rng: Random) -> Ambiguous:
    if rng.random() < 0.25:
        mood = rng.choice(words().moods)
        english, familiar, polite, rest = f"Are you {mood[0]}?", "Bist", "Sind", mood[1]
    else:
        opening, familiar, polite = rng.choice(words().modals)
        activity, time = rng.choice(words().activities), rng.choice(words().next_times)
        english, rest = f"{opening} {activity[0]} {time[0]}?", f"{time[1]} {activity[1]}"
    return Ambiguous(english, {"du": f"{familiar} du {rest}?", "Sie": f"{polite} Sie {rest}?"})


def _relative_cue(rng: Random, gender: str) -> Pair:
    relative, visit = rng.choice(words().relatives[gender]), rng.choice(words().visits)
    time = rng.choice(words().next_times)
    my = "Mein" if gender == "masculine" else "Meine"
    return f"My {relative[0]} {visit[0]} {time[0]}.", f"{my} {relative[1]} {visit[1]} {time[1]}."


def _profession_sentence(rng: Random) -> Ambiguous:
    job, degree, mood = rng.choice(words().professions), rng.choice(words().degrees), rng.choice(words().moods)
    rest = f"ist {degree[1]} {mood[1]}."
    german = {"masculine": f"Der {job[1]} {rest}", "feminine": f"Die {job[1]}in {rest}"}
    return Ambiguous(f"The {job[0]} is {degree[0]} {mood[0]}.", german)


AMBIGUITIES = {
    "pronoun": Ambiguity(("er", "sie", "es"), _noun_cue, _it_sentence),
    "formality": Ambiguity(("du", "Sie"), _greeting_cue, _you_sentence),
    "profession": Ambiguity(("masculine", "feminine"), _relative_cue, _profession_sentence),
}

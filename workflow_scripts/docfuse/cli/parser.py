"""An argument parser that swallows no option. argparse alone keeps the last of two values, without a word."""

import argparse
import logging
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import ValidationError

from docfuse.search.settings import BeamSettings

_GIVEN = "_given"
# Snakemake's options of which a second use replaces the first, by their other spellings.
_SNAKEMAKES = {"--configfiles": "--configfile", "-C": "--config", "-c": "--cores", "-j": "--jobs", "-d": "--directory"}
_SNAKEMAKES |= {name: name for name in (*_SNAKEMAKES.values(), "--set-resources", "--set-threads", "--resources")}
_SNAKEMAKES |= {"-R": "--forcerun", "--forcerun": "--forcerun", "-U": "--until", "--until": "--until"}


def _note(given: dict[str, Any], option: str, value: Any, takes_several: bool) -> None:
    """A warning and no error, since scripts rely on a later option to override an earlier one."""
    if given.setdefault(option, value) != value:
        remedy = f"; to use all values, put them after one {option}" if takes_several else ""
        logging.getLogger(__name__).warning("%s is given twice, and only the last counts%s", option, remedy)


class _Store(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        if option_string:
            _note(vars(namespace).setdefault(_GIVEN, {}), self.option_strings[-1], values, self.nargs == "+")
        setattr(namespace, self.dest, values)


class _Switch(argparse.BooleanOptionalAction):
    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        _note(vars(namespace).setdefault(_GIVEN, {}), " or ".join(self.option_strings), option_string, False)
        super().__call__(parser, namespace, values, option_string)


class Parser(argparse.ArgumentParser):
    """Warns of an option that is given twice with different values. Its groups and subcommands do so too."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        actions: dict[Any, Any] = {None: _Store, "store": _Store, argparse.BooleanOptionalAction: _Switch}
        for name, action in actions.items():
            self.register("action", name, action)


def warn_of_repeats(arguments: Sequence[str]) -> None:
    """The same for Snakemake's arguments, in which a second --configfile would drop the first."""
    uses: list[list[str]] = [[""]]
    for argument in arguments:
        if argument.startswith("--"):
            uses.append(argument.split("=", 1))
        elif argument.startswith("-"):
            uses.append([argument[:2], *filter(None, [argument[2:]])])
        else:
            uses[-1].append(argument)
    given: dict[str, Any] = {}
    for name, *values in uses:
        if option := _SNAKEMAKES.get(name):
            takes_several = option not in ("--cores", "--jobs", "--directory")
            _note(given, option, values if takes_several else values[:1], takes_several)


def search_setting(name: str) -> Callable[[str], Any]:
    """An argument type that checks a value as the config's `decoding` does, and so before any model is loaded."""

    def parse(text: str) -> Any:
        try:
            return getattr(BeamSettings.model_validate({name: text}), name)
        except ValidationError as error:
            raise argparse.ArgumentTypeError(f"'{text}': {error.errors()[0]['msg']}") from None

    return parse

"""Reading `key=value` arguments. The grammar is Hydra's, but paths and names need no quoting."""

import difflib
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import (
    Glob,
    Override,
    OverrideType,
    Quote,
    QuotedString,
    RangeSweep,
    ValueType,
)
from hydra.errors import HydraException

from wla.errors import InputError

MOST_CONDITIONS = 100_000
# Hydra's grammar has no place for the brackets, commas and accents that paths and names hold.
NAME_LISTS = ("dataset.ignore", "dataset.keep", "dataset.classes")
TEXT_KEYS = (
    *("output", "data_dir", "scheduler", "hydra.run.dir", "hydra.sweep.dir", "dataset.path"),
    *("dataset.label", "dataset.sheet", "dataset.encoding", "dataset.decimal", *NAME_LISTS),
)

# For each key, an override for each of its values: one for a plain setting, several if swept.
Sweep = dict[str, list[Override]]
# The names of a config group's options.
Options = Callable[[str], list[str]]


def parse(arguments: Iterable[str], options: Options) -> Sweep:
    sweep: Sweep = {}
    for argument in arguments:
        head, equals, text = argument.partition("=")
        key = head.lstrip("+~")
        if not key or not (equals or head.startswith("~")):
            raise InputError(
                f"expected certify, plan, report or KEY=VALUE, not {argument!r}; see wla --help"
            )
        try:
            if equals and (key in TEXT_KEYS or (key == "experiment" and Path(text).is_file())):
                override, values = _parsed(f"{head}=null"), _texts(key, text)
            else:
                override = _parsed(argument)
                values = _values(override, options)
        except (HydraException, ValueError):
            raise InputError(
                f"cannot read {argument}; a value is a number, a name, 'quoted text', "
                "or with -m a list such as 1,2,3 or range(1,4)"
            ) from None
        if not values:
            raise InputError(f"{argument} gives no value to sweep over")
        # `filter._target_=mine.Margin` is Hydra's spelling of `filter=mine.Margin`.
        if key.partition(".")[2] == "_target_" and not override.is_hydra_override():
            key = key.partition(".")[0]
            override = replace(override, key_or_group=key)
        plain = replace(override, value_type=ValueType.ELEMENT, input_line=argument)
        sweep[key] = [replace(plain, _value=value) for value in values]
    return sweep


def assign(key: str, value: Any, kind: OverrideType = OverrideType.FORCE_ADD) -> Override:
    return Override(kind, key, ValueType.ELEMENT, value, input_line=f"{key}={value}")


def spelled(override: Override) -> str:
    """The override in Hydra's own grammar."""
    if override.is_delete() and override.value() is None:
        return override.get_key_element()
    return f"{override.get_key_element()}={override.get_value_element_as_str()}"


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the `known` ones."""
    choices = list(known)
    close = difflib.get_close_matches(str(name), choices, n=1)
    hint = f" (did you mean {close[0]}?)" if close else ""
    return InputError(f"unknown {kind} {name!r}{hint}; choose from {', '.join(choices) or 'none'}")


def _values(override: Override, options: Options) -> list[Any]:
    value: Any = override._value
    if not override.is_sweep_override():
        return [value]
    if isinstance(value, Glob):
        return value.filter(options(override.key_or_group))
    if isinstance(value, RangeSweep):
        # Hydra steps in binary fractions, so range(0.1,0.4,0.1) would pass 0.3 by and reach 0.4.
        ends: Any = {"start": value.start, "stop": value.stop, "step": value.step}
        exact: Any = {k: Decimal(f"{x:.15g}") for k, x in ends.items() if isinstance(x, float)}
        override = replace(override, _value=replace(value, **exact))
    return list(islice(override.sweep_iterator(), MOST_CONDITIONS + 1))


def _texts(key: str, text: str) -> list[Any]:
    if text in ("", "null"):
        return [[] if key in NAME_LISTS else None]
    if key in NAME_LISTS:
        names = text[1:-1] if text[0] + text[-1] == "[]" else text
        return [[_text(name.strip()) for name in names.split(",") if name.strip()]]
    whole = _text(text)
    if key == "dataset.path" and "${" not in text and not Path(whole.text).expanduser().exists():
        return [_text(path) for path in text.split(",")]
    return [whole]


def _text(text: str) -> QuotedString:
    """Without the quotes that a user of Hydra adds from habit."""
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return QuotedString(text[1:-1] if quoted else text, Quote.single)


@cache
def _parsed(argument: str) -> Override:
    return _parser().parse_override(argument)


@cache
def _parser() -> OverridesParser:
    return OverridesParser.create()

"""From what a user types to what Hydra reads, which wants more quotes, plus signs and files."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.types import Quote, QuotedString
from omegaconf import OmegaConf

from wla.app.components import GROUPS, PREDICTIONS, key_of
from wla.app.session import allow_imports
from wla.app.sources import LIST_KEYS, defaults, store_experiment
from wla.errors import InputError

CHOICES = (*GROUPS, "experiment")
# Hydra's grammar has no place for the brackets, commas and accents that paths and names hold.
NAME_LISTS = ("dataset.ignore", "dataset.keep", "dataset.classes")
TEXT_KEYS = (
    *("output", "data_dir", "scheduler", "hydra.run.dir", "hydra.sweep.dir", "dataset.path"),
    *("dataset.label", "dataset.sheet", "dataset.encoding", "dataset.decimal", *NAME_LISTS),
)
SHORT_FLAGS = {
    "--cfg": "-c",
    "--package": "-p",
    "--config-path": "-cp",
    "--config-name": "-cn",
    "--config-dir": "-cd",
}


def for_hydra(arguments: Sequence[str]) -> list[str]:
    """The overrides come first, since Hydra takes no flag between two of them."""
    parsed, words = _parser().parse_known_args(arguments)
    given, flags = vars(parsed), [word for word in words if word.startswith("-")]
    if {"-sc", "--shell-completion"} & set(flags):
        return list(arguments)
    for flag in ("--config-path", "--config-dir"):
        if given[flag] and not given[flag].startswith("pkg://"):
            given[flag] = _folder(flag, given[flag])

    overrides = [spelled(word) for word in words if word not in flags]
    keys = set(map(key_of, overrides))
    if "output" in keys and (others := keys & {"hydra.run.dir", "hydra.sweep.dir"}):
        raise InputError(f"give output= or {min(others)}=, not both: each names the run's folder")
    if given["--config-name"] or given["--config-path"]:
        primary = _own_primary(given)
        alone = primary is not None and "defaults" not in primary  # As a saved config is.
        overrides = [_for_own_primary(override, alone) for override in overrides]
        if alone and (primary.keys() & LIST_KEYS or keys & {*CHOICES, "hydra/launcher"}):
            flags.append("--multirun")
    else:  # Our primary config lists these groups, so Hydra would refuse a plus sign.
        overrides = [o.lstrip("+") if key_of(o) in CHOICES else o for o in overrides]

    if given["--cfg"] or given["--info"]:
        flags = [flag for flag in flags if flag not in ("-m", "--multirun")]
    if given["--cfg"] == "job" and not (given["--package"] or given["--info"]):
        # Hydra prints no sweep, so a callback does as the sweep starts, and then ends it.
        show = f"_target_:wla.app.callbacks.Show,resolve:{'--resolve' in flags}"
        overrides.append(f"++hydra.callbacks.wla={{{show}}}")
        flags = ["--multirun", *(flag for flag in flags if flag != "--resolve")]
        given["--cfg"] = None
    return [*overrides, *flags, *(f"{flag}={value}" for flag, value in given.items() if value)]


def spelled(word: str) -> str:
    """One `key=value` in Hydra's grammar. What it names outside the config files is stored."""
    head, equals, text = word.partition("=")
    key = head.lstrip("+~")
    if not key or not (equals or head.startswith("~")):
        raise InputError(f"expected a command or KEY=VALUE, not {word!r}; see wla --help")
    if key in GROUPS:
        for path in re.findall(r"\b[^\W\d]\w*(?:\.(?!yaml\b)\w+)+", text):
            ConfigStore.instance().store(path, {"_target_": path}, group=GROUPS[key])
    if key == "experiment":
        names = [_unquoted(text)] if Path(_unquoted(text)).is_file() else text.split(",")
        text = ",".join(map(experiment_option, names))
    elif key in TEXT_KEYS and equals:
        text = _quoted_value(key, text)

    if key in ("experiment", "predictions") and text == "null":
        return f"~{key.replace('predictions', PREDICTIONS)}"
    if key == "predictions" and not text.startswith("{"):
        head = head.replace(key, PREDICTIONS)
    elif "." in key and head.partition(".")[0] in GROUPS:
        head = f"++{key}"  # A component takes options that its file does not list.
    return f"{head}{equals}{text}"


def experiment_option(name: str, folder: Path = Path()) -> str:
    """For an experiment's name, or the path of its file from `folder`."""
    is_file = name.endswith((".yaml", ".yml"))
    return store_experiment(folder / Path(name).expanduser()) if is_file else name


def _parser() -> argparse.ArgumentParser:
    """For those of Hydra's flags that take a value. Hydra checks them later."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for flag, short in SHORT_FLAGS.items():
        parser.add_argument(flag, short, dest=flag)
    parser.add_argument("--info", "-i", dest="--info", nargs="?", const="all")
    parser.add_argument("--experimental-rerun", dest="--experimental-rerun")
    return parser


def _own_primary(given: dict[str, str]) -> Any:
    """What the user's primary config holds, if it is a file in a folder that was given."""
    name = (given["--config-name"] or "config").removesuffix(".yaml")
    folders = filter(None, (given["--config-path"], given["--config-dir"]))
    files = [file for folder in folders if (file := Path(folder, f"{name}.yaml")).is_file()]
    return OmegaConf.load(files[0]) if files else None


def _for_own_primary(override: str, alone: bool) -> str:
    """It may leave out any of our keys."""
    (head, _, text), key = override.partition("="), key_of(override)
    if head.startswith("~"):
        return override
    if alone and key == "experiment":
        return f"+{key}={text}"
    if alone and key in GROUPS:  # Hydra could only merge into it. As a sweep, it is replaced.
        return f"{head.lstrip('+')}={text if '(' in text else f'choice({text})'}"
    return f"++{key}={text}" if key in defaults().keys() - GROUPS else override


def _folder(flag: str, text: str) -> str:
    """Hydra would take a relative --config-path from our package, not the current folder."""
    folder = Path(text.removeprefix("file://")).expanduser().resolve()
    if not folder.is_dir():
        raise InputError(f"{flag} must be a folder, not {text}")
    allow_imports(folder)
    return str(folder)


def _quoted_value(key: str, text: str) -> str:
    if text in ("", "null"):
        return "[]" if key in NAME_LISTS else "null"
    if key in NAME_LISTS:
        names = (text[1:-1] if text[0] + text[-1] == "[]" else text).split(",")
        return f"[{','.join(_quoted(name.strip()) for name in names if name.strip())}]"
    is_sweep = "${" not in text and not Path(_unquoted(text)).expanduser().exists()
    return ",".join(map(_quoted, text.split(",") if key == "dataset.path" and is_sweep else [text]))


def _quoted(text: str) -> str:
    return QuotedString(_unquoted(text), Quote.single).with_quotes()


def _unquoted(text: str) -> str:
    """Without the quotes that a user of Hydra adds from habit."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text

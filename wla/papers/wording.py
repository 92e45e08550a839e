"""How conditions are named to a reader."""

import re
from collections.abc import Collection, Iterable, Sequence

from wla.study.results import Labels

_LEAST_TELLING_FIRST = (
    *("seed", "ties", "options", "partitions", "t", "w", "delta"),
    *("classifier", "filter", "dataset"),
)
DATA_TITLES = {
    "iris": "Iris",
    "pima": "Pima",
    "cube_linear": "Linear cube",
    "cube_xor": "XOR cube",
    "breast_cancer": "Breast cancer",
    "wine": "Wine",
    "digits": "Digits",
    "votes": "Votes",
    "car": "Car",
    "krkp": "Krkp",
}
CLASSIFIER_TITLES = {"1nn": "1-NN", "knn": "k-NN", "naive_bayes": "naive Bayes", "svc": "SVM"}


def varying(conditions: Iterable[Labels]) -> list[str]:
    """The labels in which `conditions` differ."""
    columns = zip(Labels._fields, zip(*conditions, strict=True), strict=True)
    return [key for key, values in columns if len(set(values)) > 1]


def distinguishing(conditions: Collection[Labels]) -> list[str]:
    """Just enough labels to tell `conditions` apart: not a size that comes with its data, say."""
    keys = varying(conditions)
    for key in _LEAST_TELLING_FIRST:
        rest = [other for other in keys if other != key]
        if len({as_typed(labels, rest) for labels in conditions}) == len(conditions):
            keys = rest
    return keys


def as_typed(labels: Labels, keys: Sequence[str] = Labels._fields) -> str:
    """Such as "iris, t=40, filter=loo", for a table. Labels that do not apply are left out."""
    texts = labels.texts()
    return ", ".join(
        texts[key] if key in ("dataset", "options") else f"{key}={texts[key]}"
        for key in keys
        if texts[key]
    )


def in_words(labels: Labels, keys: Sequence[str] = Labels._fields) -> str:
    """Such as "Iris, t = 40, sampled, 1000 splits", for a figure."""
    options = re.sub(r" (?=\w+=)", ", ", labels.options).replace("=True", "").replace("=", " ")
    words = {
        "dataset": DATA_TITLES.get(labels.dataset, labels.dataset),
        "t": f"t = {labels.t}",
        "w": f"w = {labels.w}",
        "delta": f"δ = {labels.delta}",
        "filter": labels.filter,
        "partitions": f"{labels.partitions} splits",
        "options": options,
        "ties": "no random ties" if labels.ties == "none" else f"{labels.ties} ties",
        "classifier": CLASSIFIER_TITLES.get(labels.classifier, labels.classifier),
        "seed": f"seed {labels.seed}",
    }
    return ", ".join(words[key] for key in keys if getattr(labels, key))


def percent(rate: float) -> str:
    return f"{rate:.1%}"


def several(n: int, noun: str) -> str:
    return f"{n} {noun}{'s' * (n != 1)}"


def trial_count(counts: Iterable[int]) -> str:
    """Such as "1000 trials" or "300 to 1500 trials"."""
    least, *more = sorted(set(counts))
    return f"{least} to {more[-1]} trials" if more else several(least, "trial")

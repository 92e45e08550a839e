"""The findings in sentences, for someone who has not read the papers."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from wla.certificate.claims import Claims, OneClass
from wla.certificate.findings import Findings, classes_considered
from wla.classifiers import NEAREST
from wla.errors import option
from wla.spreadsheet import counted, listed, quoted

_NEAREST = "each row gets the label of the most similar labelled row"
_FOR_ANY_CLASSES = {"progressive", "audit"}  # The filters that need no list of classes.


def claim(found: Findings) -> str:
    """The bound on the errors. `more_claims` continues it."""
    if found.batch is None:
        return ""
    claims = found.batch.claims
    sentence = str(replace(claims.bound, delta=found.delta, note=""))
    return sentence + " That confidence covers all of these too:" * bool(more_claims(found))


def more_claims(found: Findings) -> list[str]:
    if found.batch is None or not found.batch.claims.covered:
        return []
    claims, one = found.batch.claims, found.batch.claims.one_class
    return [] if one is None else _one_class(one, claims.covered - one.predicted)


def _one_class(one: OneClass, others: int) -> list[str]:
    name = quoted(one.name)
    lines = [
        f"Missed: at most {one.missed} of the {counted(others, 'row')} predicted otherwise "
        f"{'is' if one.missed == 1 else 'are'} {name}.",
        f"False alarms: at most {one.false_alarms} of the {counted(one.predicted, 'row')} "
        f"predicted {name} {'is' if one.false_alarms == 1 else 'are'} not.",
    ]
    if not others:
        lines[0] = f"Missed: none, since every row is predicted {name}."
    if one.precision is None:
        return [
            lines[0],
            f"No row is predicted {name}, so there is no claim on precision or recall.",
        ]
    lines.append(
        f"Precision: at least {rounded_down(one.precision)} of those predictions are right."
    )
    if one.recall is None:
        return [*lines, "Recall: no claim, since all of them may be false alarms."]
    return [*lines, f"Recall: at least {rounded_down(one.recall)} of the {name} rows are found."]


def assumptions(found: Findings) -> list[str]:
    sentences = []
    if found.batch is not None:
        sentences.append(
            "This assumes that the unlabelled rows are a random draw from the same source as the "
            "labelled ones."
        )
        classes = classes_considered(found.rows)
        if any(bound.filter not in _FOR_ANY_CLASSES for bound in found.batch.claims.bounds):
            sentences.append(_no_other_class(classes))
        elif len(classes) == 1:
            sentences.append(f"{_lone(classes[0])} any.")
    if found.classifier is None:
        sentences.append(
            "The audit assumes that the model was not trained, tuned or selected on these labels, "
            "and that its predictions did not depend on which rows were checked."
        )
    return sentences


def _no_other_class(classes: list[str]) -> str:
    more = f"more with {option('classes')}"
    if len(classes) == 1:
        return f"{_lone(classes[0])} one; name any {more}."
    return f"It allows for no class beyond {listed(classes)}; name {more}."


def _lone(name: str) -> str:
    return (
        f"Only {quoted(name)} has been seen, but a class not yet seen can still occur, "
        "so the bound allows for"
    )


def warnings(found: Findings) -> list[str]:
    """Doubts about the bound. Those about the reading are in `found.rows.warnings`."""
    if found.batch is None:
        return []
    claims, drift, sentences = found.batch.claims, found.batch.drift, []
    if claims.bound.empty:
        chance = f"Chance alone does that at most {percent(typed(found.delta))} of the time"
        cause = "; otherwise the unlabelled rows are unlike the labelled ones, or of another class"
        if claims.bound.filter in _FOR_ANY_CLASSES:  # Their tests always allow for no errors.
            cause = f", here through the coin toss of {option('ties', found.ties)}"
        sentences.append(
            "Warning: do not rely on this bound. No guess at the missing labels is likely. "
            f"{chance}{cause}."
        )
    elif claims.bound.errors == claims.covered > 0:
        sentences.append(f"This bound says nothing. {_why_nothing(found, claims)}")
    else:
        sentences += dict.fromkeys(b.note for b in claims.bounds if b.note and not b.empty)
    if drift is not None:
        sentences.append(
            "Warning: the unlabelled rows look unlike the labelled ones, above all in the "
            f"column {quoted(drift.column)} (permutation test, p = {drift.p_value:g}). "
            "If they are not a random draw from the same source, the bound does not hold."
        )
    return sentences


def _why_nothing(found: Findings, claims: Claims) -> str:
    """The cause of a bound that says nothing, and what would help."""
    t, w, larger = found.t, found.w, f"a larger {option('delta')}"
    needed = math.ceil(len(claims.bounds) / typed(found.delta))
    if (splits := math.comb(t + w, w)) < needed:
        while math.comb(t + w, w) < needed:
            t += 1 + t // 1000
        return (
            f"Only {splits:,} splits of these rows into labelled and unlabelled exist, so no "
            "guess at the missing labels can be rejected at this confidence. That takes at "
            f"least {t:,} labelled rows, or {larger}."
        )
    helps = ["more labelled rows (see `wla plan`)", "columns that separate the classes better"]
    if found.classifier is None:
        helps[1] = "a better model"
    if claims.covered == w:
        helps.append(f"{'fewer' if 2 * w > t else 'more'} unlabelled rows at a time")
    return f"{claims.bound.note} What would help: {', '.join(helps)}, or {larger}."


def true_error(found: Findings) -> list[str]:
    if (true := found.true_error) is None:
        return []
    size, errors = len(true.held_out), counted(true.holdout.errors, "error")
    trained = found.t - size
    if found.classifier is None:
        model, test = "audited model", f"It made {errors} on the {counted(size, 'labelled row')}."
    else:
        kind = f"classifier {found.classifier}"
        model, test = "holdout model", (
            f"It is the {'nearest-neighbour classifier' if found.classifier == NEAREST else kind} "
            f"on {trained:,} of the labelled rows, and made {errors} on the other {size:,}, held "
            f"out at random (seed {found.seed})."
        )  # fmt: skip
    paragraphs = [
        f"True error: with {confidence(found.delta)} confidence, the {model} is wrong on at most "
        f"{rounded_up(true.holdout.bound)} of all future rows. {test}"
    ]
    pairs = zip(found.inputs, true.inputs, strict=False)
    if extra := [theirs.name for ours, theirs in pairs if theirs.used and not ours.used]:
        paragraphs.append(
            f"That model chooses columns from its own rows alone, and so it uses {listed(extra)}. "
            f"If that only names or numbers the rows, leave it out with {option('ignore')}."
        )
    if true.tree is not None:
        paragraphs.append(
            f"For comparison, the tree model, a decision tree on the same {trained:,} rows, is "
            f"wrong on at most {rounded_up(true.tree.bound)} (combined training and holdout "
            "bound), if no category or class exists beyond those in the file. The holdout "
            "model's bound is the answer: picking the smaller of the two would void both."
        )
    return [
        *paragraphs,
        "A true error is a long-run rate over independent rows from the same source, and any "
        "one batch may do worse. A bound on the unlabelled rows counts errors on those rows "
        "only, and says nothing of future rows. Each of the two has its own chance of failing.",
    ]


def rows_read(found: Findings) -> str:
    counts = Counter(found.rows.labels.tolist())
    classes = ", ".join(f"{counts[name]:,} {quoted(name)}" for name in found.rows.classes)
    return f"{found.t:,} labelled ({classes}) and {found.w:,} unlabelled"


def predictor(found: Findings) -> str:
    """Where the predictions come from."""
    if found.classifier is None:
        wrong = f"{found.checked_errors:,} of the {counted(found.t, 'labelled row')}"
        return f"yours, from {option('audit')}, which are wrong on {wrong}"
    if "predictions" in found.options:
        return f"yours, from {option('predictions')}, compared with those of {found.classifier}"
    # These two, if asked for, bound a model of their own. `auto` never does.
    used = found.batch.claims.bound.filter if found.batch and "filter" in found.options else ""
    if used == "svm":
        return "a support vector machine's"
    if found.classifier == NEAREST:
        return _NEAREST + " that is not held out" * (used == "holdout")
    return f"the classifier {found.classifier}, trained on the labelled rows" + (
        " that are not held out" * (used == "holdout")
    )


def method(found: Findings) -> str:
    bounds = found.batch.claims.bounds if found.batch else ()
    filters = " and ".join(dict.fromkeys(bound.filter for bound in bounds)) or "none"
    shares = ", a third of delta for each count" * (len(bounds) > 1)
    return f"filter {filters}{shares}, ties {found.ties}, seed {found.seed}"


def columns(found: Findings) -> list[tuple[str, str]]:
    """Each column's name, and what was done to it."""
    if found.classifier is None:  # An audit reads other columns only to name the rows.
        return []
    ignored = [(name, f"left out, by {option('ignore')}") for name in found.rows.ignored]
    return [(each.name, each.treatment) for each in found.inputs] + ignored


def left_out(found: Findings) -> list[str]:
    """The columns that were left out unasked, for a form that does not list every column.

    A clean table has an identifier too, and scripts rely on its having no warning.
    """
    names = defaultdict(list)
    for each in found.inputs:
        if not each.used and not each.identifier and found.classifier is not None:
            names[each.treatment].append(each.name)
    return [f"Column{'s' * (len(n) > 1)} {listed(n)}: {why}." for why, n in names.items()]


def remarks(found: Findings) -> list[str]:
    """Whatever else happened to the table, and hints."""
    sentences, used = [], [each for each in found.inputs if each.used]
    missing = sum(int(each.gaps.sum()) for each in used)
    if missing and found.classifier is not None:
        sentences.append(f"In all, {counted(missing, 'missing cell')} filled and no row dropped.")
    if not used and found.classifier is not None:
        sentences.append(
            f"No column tells the rows apart ({option('keep')} uses one that was left out)."
        )
    if found.plain:
        sentences.append(
            "The inputs hardly vary, so the seed must be random, and is drawn afresh unless one "
            f"is given. {option('seed', found.seed)} repeats this answer."
        )
    if not all(source.is_file for source in found.sources):
        sentences.append("Rows are numbered as in a spreadsheet, so a frame's first row is row 2.")
    if "predictions" in found.options:
        sentences.append(
            "If your model never saw these labels, predict the labelled rows too and use "
            f"{option('audit')} in place of {option('predictions')}. It tests your model itself, "
            "which usually gives a much lower bound."
        )
    return [*found.rows.warnings, *found.rows.notes, *sentences]


def typed(delta: float) -> Decimal:
    """Delta as the decimal that was typed, not the binary fraction nearest to it."""
    return Decimal(repr(delta))


def percent(fraction: Decimal) -> str:
    return f"{(100 * fraction).normalize():f}%"


def confidence(delta: float) -> str:
    return percent(1 - typed(delta))


def rounded_up(rate: float) -> str:
    return f"{math.ceil(1000 * rate) / 10:g}%"


def rounded_down(share: Fraction) -> str:
    return f"{math.floor(1000 * share) / 10:g}%"

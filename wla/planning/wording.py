"""A plan in words, and as a table."""

from math import ceil, floor

from wla.errors import option
from wla.planning.plan import SECONDS, Answer, Plan
from wla.planning.question import HELD_OUT, Basis, Outcomes
from wla.planning.sizes import SHOWN_REACH
from wla.render.table import Table
from wla.spreadsheet import counted

CAVEAT = "an estimate, not a guarantee"
HOLDOUT = f"{HELD_OUT:.0%} holdout"


def table(plan: Plan, label: str) -> Table:
    question = plan.question
    if plan.is_audit:
        rows, size = "w unchecked", "rows newly checked"
    else:
        rows, size = f"w={question.w}", "labelled rows"
    review = f", less {question.review} that are reviewed," if question.review else ""
    caption = (
        f"Bound on the errors in {rows} predictions of {label}{review} at delta={question.delta}, "
        f"by the number t of {size}: {CAVEAT}."
    )
    entries = [_entries(step, plan) for step in plan.steps]
    return Table(caption, list(entries[0]), [list(row.values()) for row in entries])


def _entries(step: Outcomes, plan: Plan) -> dict[str, str]:
    entries = {"t": str(step.t)} | ({"w": str(step.w)} if plan.is_audit else {})
    entries |= {
        "median_bound": str(step.quantile(0.5)),
        "low": str(step.quantile(0.1)),
        "high": str(step.quantile(0.9)),
        "mean_bound": f"{step.bounds.mean():.2f}",
        "mean_errors": f"{step.errors.mean():.2f}",
    }
    if step.holdout is not None:
        entries["mean_holdout"] = f"{step.holdout.mean():.2f}"
    entries["rate"] = f"{step.quantile(0.5) / step.w:.3f}"
    if plan.question.target is not None:
        entries["chance"] = f"{floor(100 * step.chance(plan.question.target) + 1e-9) / 100:.2f}"
    return entries | {"basis": step.basis.value}


def key(plan: Plan) -> str:
    """How to read the table."""
    bases = {step.basis for step in plan.steps}
    lines = ["The middle 80% of bounds lie from low to high, and rate is the median as a share."]
    if plan.question.target is not None:
        lines.append(f"chance is that of a bound of {target(plan)} or less.")
    if not plan.is_audit:
        lines.append(f"mean_holdout is a {HOLDOUT}'s bound, for a model trained on the rest.")
    if Basis.REHEARSED in bases:
        lines.append(f"Rehearsed: the real bound, in {counted(plan.trials, 'trial')} on your rows.")
    if Basis.EXTRAPOLATED in bases:
        source = "error rate" if plan.is_audit else "learning curve"
        lines.append(f"Extrapolated: simulated from the {source} on your rows.")
    if plan.hurried:
        lines.append(
            f"The trials stopped after {SECONDS} seconds; {option('trials', plan.trials)} repeats "
            "this plan, and more would steady it."
        )
    return " ".join(lines)


def answer(plan: Plan) -> str:
    """How many more labels are needed."""
    if plan.audit_errors is None:
        return _forecast(plan)
    w, bound = plan.question.w, plan.question.tested_once(plan.audit_errors, plan.today, 1.0)
    now = f"today's {counted(plan.today, 'checked row')} give a bound of {_share(bound, w)}"
    if plan.question.target is not None and bound / w <= plan.question.target:
        return (
            f"You need no more: {now}. It holds if you had settled on {plan.today:,} beforehand, "
            "and would have stopped there whatever they showed."
        )
    return f"{_forecast(plan)} For comparison, {now}."


def _forecast(plan: Plan) -> str:
    if plan.answer is None:
        return _outlook(plan)
    if plan.answer.even is None:
        return _out_of_reach(plan, plan.answer.farthest)
    return (_to_check if plan.is_audit else _to_label)(plan, plan.answer, plan.answer.even)


def cautions(plan: Plan) -> list[str]:
    """How to act on a plan without voiding the bound that follows."""
    today = f"today's {plan.today:,}"
    if plan.is_audit:
        return [
            "An audit holds only if the number of rows checked does not depend on their labels, "
            f"and this plan has read {today}. So fix the number now, pick the new rows at random, "
            "and leave today's out of the file that you certify."
        ]
    return [
        f"This plan has read {today} labels. If it decides how many you label, the guarantee is "
        "exact only for a file that leaves them out and has as many new ones. A classifier picked "
        "by comparing plans on the same labels is not covered either; "
        f"{option('classifier', 'auto')} is."
    ]


def target(plan: Plan) -> str:
    return f"{100 * (plan.question.target or 0):.6g}%"


def _outlook(plan: Plan) -> str:
    def expect(step: Outcomes) -> str:
        size = _newly_checked(step) if plan.is_audit else f"{step.t:,} labels"
        today = "today's " if step.t == plan.today and not plan.is_audit else ""
        return f"{_share(step.quantile(0.5), step.w)} with {today}{size}"

    steps = plan.steps
    near = (
        min(steps, key=lambda step: abs(step.t - plan.today))
        if steps[-1].t > plan.today
        else steps[0]
    )
    named = [near] if near is steps[-1] else [near, steps[-1]]
    lead = "By extrapolation" if named[-1].basis == Basis.EXTRAPOLATED else "By rehearsal"
    return (
        f"{lead}, expect a bound of about {', and '.join(map(expect, named))}. "
        f"Give {option('target')} to learn how many labels a certain rate needs."
    )


def _to_label(plan: Plan, found: Answer, even: Outcomes) -> str:
    def more(step: Outcomes) -> str:
        return f"about {step.t - plan.today:,} more labels ({step.t:,} in all)"

    goal, today, safe = f"a bound of {target(plan)} or less", plan.today, found.safe
    if even.t == today:
        chance = f"{min(even.chance(plan.question.target or 0), 0.95):.0%}"
        lines = [
            f"By extrapolation, you probably need no more labels: today's {today:,} give {goal} "
            f"with a chance of {'about' if chance != '95%' else 'at least'} {chance}."
        ]
    else:
        lines = [f"By extrapolation, you need {more(even)} for an even chance of {goal}."]
    if safe is None:
        lines.append(f"No number up to {found.farthest.t:,} makes the chance 4 in 5.")
    elif safe.t > even.t:
        lines.append(f"For a chance of 4 in 5, you need {more(safe)}.")
    elif even.t > today:
        lines.append("That also makes the chance 4 in 5.")
    if (safe or even).t > SHOWN_REACH * today:
        lines.append(
            f"Beyond {SHOWN_REACH} times today's labels, this is little more than a guess."
        )
    if even.t - today >= even.w:
        lines.append(f"If only these {even.w:,} predictions matter, label those rows instead.")
    elif even.t > today:
        lines.append(f"This assumes that {plan.question.w:,} rows are still left to predict.")
    return " ".join(lines)


def _to_check(plan: Plan, found: Answer, even: Outcomes) -> str:
    lines = [
        f"By extrapolation, check about {counted(even.t, 'more row')} for an even chance of a "
        f"bound of {target(plan)} or less on the {even.w:,} left."
    ]
    if found.safe is None:
        lines.append(
            f"No number makes the chance 4 in 5: {_so_far(plan)}, and its real rate may be too "
            "near the target, or above it."
        )
    else:
        lines.append(f"For a chance of 4 in 5, check about {found.safe.t:,}.")
    return " ".join(lines)


def _out_of_reach(plan: Plan, farthest: Outcomes) -> str:
    goal, rate = plan.question.target or 0, float(farthest.errors.mean()) / farthest.w
    verdict = f"By extrapolation, a bound of {target(plan)} looks out of reach"
    if plan.is_audit:
        if (plan.audit_errors or 0) / plan.today >= goal:
            return f"{verdict}: {_so_far(plan)}, and checking more does not improve it."
        return (
            f"{verdict}: {_so_far(plan)}, which leaves too little room for chance among "
            f"{counted(plan.question.w, 'unchecked row')}."
        )
    even_with = f"{verdict}: even with {farthest.t:,} labels"
    remedy = f"a {'larger ' if plan.question.review else ''}{option('review')}"
    if rate >= goal:
        return (
            f"{even_with}, the classifier itself would err on about {rate:.1%} of rows. It takes "
            f"better inputs, another classifier or {remedy}."
        )
    return (
        f"{even_with}, expect {_share(farthest.quantile(0.5), farthest.w)}. The classifier "
        f"itself would err on about {rate:.1%} of rows, but the bound must also allow for bad luck "
        f"in a batch of {farthest.w:,}."
    )


def _so_far(plan: Plan) -> str:
    errors = plan.audit_errors or 0
    return f"the model is wrong on {errors:,} of today's {plan.today:,} ({errors / plan.today:.1%})"


def _newly_checked(step: Outcomes) -> str:
    return f"{counted(step.t, 'row')} newly checked"


def _share(bound: int, w: int) -> str:
    return f"{bound:,} of {w:,} ({ceil(1000 * bound / w) / 10:g}%)"

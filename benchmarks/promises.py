"""`python -m benchmarks.promises PART [FILE]`: how often a certificate is false, and how tight.

The parts are `tables`, `groups`, `targets` and `peer`. The last compares an audit's target with
BARGAIN (the extra `benchmarks`), on a FILE with the columns truth, predicted and confidence.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import wla
from benchmarks import scenarios
from wla import progress
from wla.classifiers import by_name
from wla.data import datasets

TRIALS, HONEST_TRIALS, PEER_TRIALS = 200, 1000, 100


def tables() -> Iterator[list[str]]:
    """With default settings, but logistic regression for the many honest tables."""
    yield ["table", "trials", "refused", "false"]
    for makers, trials in (scenarios.MISLEADING, TRIALS), (scenarios.HONEST, HONEST_TRIALS):
        for make in makers:
            verdicts: Counter[str] = Counter()
            for seed in range(trials):
                each = make(np.random.default_rng(seed))
                quick = make in scenarios.HONEST and "audit" not in each.options
                verdicts[each.verdict(**({"classifier": "logistic"} if quick else {}))] += 1
            shares = (f"{verdicts[name] / trials:.1%}" for name in ("refused", "false"))
            yield [make.__name__.replace("_", " "), str(trials), *shares]


def groups() -> Iterator[list[str]]:
    """Each patient has one of two diagnoses, and an offset that all their rows share."""
    yield ["rows a patient; T/W", "error", "rows as units (fails)", "groups (fails)"]
    for rows, T, W in (2, 60, 30), (8, 40, 20), (8, 200, 200), (None, 60, 60), (None, 300, 300):
        found = []
        for seed in range(TRIALS):
            rng, n = np.random.default_rng(seed), T + W
            patient = np.repeat(np.arange(n), rows or 1 + rng.poisson(rng.gamma(2, 2, n)))
            y = rng.integers(2, size=n)[patient]
            X = 1.3 * y[:, None] + rng.normal(0, 0.8, (n, 4))[patient]
            X, known = X + rng.normal(0, 0.6, X.shape), patient < T
            for pair in None, (patient[known], patient[~known]):
                bound = wla.worst_likely_bound(
                    X[known], y[known], X[~known],
                    estimator=by_name("logistic"), ties="none", groups=pair, rng=rng,
                )  # fmt: skip
                error = np.mean(bound.predictions != y[~known])
                found.append((error, bound.rate, error > bound.rate))
        plain, grouped = np.mean(found[::2], axis=0), np.mean(found[1::2], axis=0)
        bounds = (f"{bound:.3f} ({fails:.1%})" for _, bound, fails in (plain, grouped))
        yield [f"{rows or 'uneven'}; {T}/{W}", f"{plain[0]:.3f}", *bounds]


def targets() -> Iterator[list[str]]:
    """Logistic regression, at delta 0.1."""
    yield ["data, t/w", "target", "working rows kept", "fails"]
    for name, t, w, target in [
        ("breast_cancer", 150, 400, "5%"),
        ("pima", 200, 500, "10%"),
        ("krkp", 300, 2800, "5%"),
        ("car", 300, 1400, "5%"),
    ]:
        data, found = getattr(datasets, name)(), []
        for seed in range(TRIALS):
            rows = np.random.default_rng(seed).permutation(len(data.y))[: t + w]
            truth, table = data.y[rows].astype(str), pd.DataFrame(data.X[rows]).add_prefix("x")
            table["y"] = [*truth[:t], *[None] * w]
            # Refusals would only thin the trials out, and the `tables` part counts them.
            options = {"classifier": "logistic", "assume_random": True, "keep": list(table)}
            found.append(_outcome(wla.certify(table, "y", target=target, **options), truth))
        kept, fails = np.mean(found, axis=0)
        yield [f"{name} {t}/{w}", target, f"{kept / w:.3f}", f"{fails:.1%}"]


def peer(path: str) -> Iterator[list[str]]:
    """The share of rows that nobody labels, at 5% and delta 0.05."""
    yield ["model", "its error", "wla (fails)", "BARGAIN (fails)"]
    given = pd.read_csv(path)
    wrong = np.flatnonzero(given.truth != given.predicted)
    models = {"as given": given}
    for rate in 0.03, 0.01:
        mended = np.random.default_rng(0).permutation(wrong)[round(rate * len(given)) :]
        predicted = given.predicted.mask(given.index.isin(mended), given.truth)
        models["with random errors mended to " + f"{rate:.0%}"] = given.assign(predicted=predicted)
    for name, table in models.items():
        results = (
            np.mean([method(table, seed) for seed in range(PEER_TRIALS)], axis=0)
            for method in (_ours, _bargain)
        )
        entries = (f"{kept / len(table):.3f} ({fails:.0%})" for kept, fails in results)
        yield [name, f"{np.mean(table.truth != table.predicted):.3f}", *entries]


def _outcome(certificate: wla.Certificate, truth: np.ndarray) -> tuple[int, bool]:
    """How many predictions are kept, and whether too many of them are wrong."""
    kept = ~np.isin(certificate.rows, certificate.review)
    wrong = truth[np.array(certificate.rows) - 2] != np.array(certificate.predictions)
    return int(kept.sum()), bool(wrong[kept].sum() > certificate.errors)


def _ours(table: pd.DataFrame, seed: int) -> tuple[int, bool]:
    truth, blank = table.truth.to_numpy(), table.drop(columns="truth")
    sheet = wla.draw(blank, "truth", target="5%", seed=seed)
    sheet["truth"] = truth[sheet.row - 2]
    options = {"audit": "predicted", "confidence": "confidence", "target": "5%", "delta": 0.05}
    return _outcome(wla.certify(blank, "truth", drawn=sheet, **options), truth)


def _bargain(table: pd.DataFrame, seed: int) -> tuple[int, bool]:
    from BARGAIN import BARGAIN_A, Oracle, Proxy

    # It settles ties in row order, so each trial gets a new one.
    shuffled = table.sample(frac=1, random_state=seed)
    truth, predicted, confidence = (
        shuffled[c].tolist() for c in ("truth", "predicted", "confidence")
    )

    class Model(Proxy):
        def proxy_func(self, row: Any) -> tuple[str, float]:
            return predicted[row], confidence[row]

    class Person(Oracle):
        def oracle_func(self, row: Any, guess: Any) -> tuple[bool, str]:
            return guess == truth[row], truth[row]

    cascade = BARGAIN_A(Model(False), Person(False), 0.95, 0.05, verbose=False, seed=seed)
    labels, asked = cascade.process(range(len(table)), return_oracle_usage=True)
    return asked.count(False), bool(np.mean(np.array(labels) != truth) > 0.05)


PARTS = {part.__name__: part for part in (tables, groups, targets, peer)}


def main(part: str = "", *arguments: str) -> None:
    if part not in PARTS or len(arguments) != (part == "peer"):
        sys.exit(__doc__)
    with progress.hidden():
        for number, row in enumerate(PARTS[part](*arguments)):
            print(f"| {' | '.join(row)} |" + f"\n|{'---|' * len(row)}" * (number == 0), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

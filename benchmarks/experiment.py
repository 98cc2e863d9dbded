"""False findings of the online test in simulated traffic, and the time of the `experiment` command on 1M-row reports.

Simulation: each product's impressions are Pareto distributed, so a few products hold much of the traffic. Its click
rate, cost per click and conversion rate are its own, and they and its impressions drift between the periods. Groups
come from titlelab's split on past traffic (`paired`) or from a coin, as in a groups file made elsewhere. Without a
lift, every interval that leaves out zero is a false finding.

Speed: two reports of a million rows each, for 100,000 products in five countries on two days, in a process of its own.
"""

import json
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from annotations.stats.lift import RATIOS, Segment, lifts
from annotations.stats.split import split_units
from benchmarks.harness import MANAGE

PRODUCTS, COUNTRIES, DAYS = 100_000, ("ID", "MY", "PH", "SG", "TH"), 2


def simulate(*, trials: int, units: int, tail: float, paired: bool, lift: float = 0.0) -> dict[str, Any]:
    """`tail` is the Pareto index: the nearer to 1, the heavier. `lift` raises the test group's click rate."""
    random = np.random.default_rng(5)
    excludes_zero, verdicts, covers = dict.fromkeys(RATIOS, 0), 0, 0
    for trial in range(trials):
        size = 300 * (1 + random.pareto(tail, units))
        test = random.random(units) < 0.5
        if paired:
            past = size * random.lognormal(0, 0.4, units)
            test = split_units(
                category=random.integers(8, size=units), traffic=past, products=np.ones(units), seed=trial
            )

        def rate(typical: float, spread: float, drift: float) -> np.ndarray:
            return typical * random.lognormal(0, spread, (units, 1)) * random.lognormal(0, drift, (units, 2))

        impressions = random.poisson(size[:, None] * random.lognormal(0, 0.4, (units, 2)))
        click_rate = rate(0.02, 0.5, 0.15)
        click_rate[test, 1] *= 1 + lift
        clicks = random.poisson(impressions * click_rate)
        totals = np.stack(
            [impressions, clicks, clicks * rate(0.4, 0.5, 0.1), random.poisson(clicks * rate(0.04, 0.6, 0.2))], 2
        )
        (found,) = lifts([Segment(np.arange(units), totals)], test, seed=trial)
        for name, each in found.items():
            excludes_zero[name] += each.interval is not None and each.interval.verdict != "unknown"
        verdicts += any(each.found for each in found.values())
        covers += (interval := found["ctr"].interval) is None or interval.low <= lift <= interval.high
    return {
        "excludes_zero": {name: count / trials for name, count in excludes_zero.items()},
        "any_verdict": verdicts / trials,
        "covers_ctr": covers / trials,
    }


def write_report(path: Path, month: int, *, products: int = PRODUCTS) -> None:
    random = np.random.default_rng(month)
    with path.open("w") as file:
        file.write("Product report\nDay,Item ID,Country,Impr.,Clicks,Currency code,Cost,Conversions\n")
        for day in range(1, DAYS + 1):
            for country in COUNTRIES:
                impressions = (200 * (1 + random.pareto(1.5, products))).astype(int)
                clicks = random.binomial(impressions, 0.02)
                columns = (
                    impressions,
                    clicks,
                    clicks * random.lognormal(-1, 0.5, products),
                    random.binomial(clicks, 0.04),
                )
                file.writelines(
                    f'2026-0{month}-0{day},sku-{number},{country},"{shown:,}",{clicked},USD,"{cost:,.2f}",{sold:.2f}\n'
                    for number, (shown, clicked, cost, sold) in enumerate(
                        zip(*map(np.ndarray.tolist, columns), strict=True)
                    )
                )


def _time_command() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        groups, before, after = (Path(folder, name) for name in ("groups.csv", "before.csv", "after.csv"))
        groups.write_text("id,group\n" + "".join(f"SKU-{n},{('control', 'test')[n % 2]}\n" for n in range(PRODUCTS)))
        write_report(before, 1)
        write_report(after, 2)
        began = time.perf_counter()
        printed = subprocess.run(
            [*MANAGE, "experiment", groups, before, after, "--json"], capture_output=True, check=True
        )
        seconds, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert list(json.loads(printed.stdout)) == [*COUNTRIES, "all"]
    return {
        "rows_in_each_report": PRODUCTS * len(COUNTRIES) * DAYS,
        "seconds": round(seconds, 1),
        "cpu_seconds": round(used.ru_utime + used.ru_stime, 1),
        "peak_mb": used.ru_maxrss // 1024,
    }


def run(data: Path | None) -> dict[str, Any]:
    return {
        "command": _time_command(),
        "no_effect": {
            f"{units} units, tail {tail}, {'paired' if paired else 'coin'}": simulate(
                trials=500, units=units, tail=tail, paired=paired
            )
            for units, tail in ((200, 1.1), (2000, 1.1), (2000, 1.5))
            for paired in (True, False)
        },
        "ctr_up_10_percent": {
            f"2000 units, tail {tail}": simulate(trials=200, units=2000, tail=tail, paired=True, lift=0.1)
            for tail in (1.1, 1.5)
        },
    }

"""How often the bound, the certificate and the alarm are wrong, on made-up streams whose truth is known.

    python -m benchmarks.simulate_assurance [--runs N]

Each should be wrong in at most 5% of the runs. A draft's chance of being wrong is a fixed multiple of its risk.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from services.assurance import statistics
from services.assurance.statistics import Drawn, Sample, Tally

BUDGET = 0.1
HIGHEST_RISK = 0.4
THRESHOLD = 0.2  # with risks spread evenly, the error below it is exactly the budget


@dataclass(frozen=True)
class Scenario:
    drafts: int = 4500
    rates: tuple[float, float] = (0.1, 0.1)  # in the first half and the second
    drift: float = 1.0  # how many times as often the first half is wrong. Only the bound is judged under drift
    reached: float = 1.0  # the share of the draw that reviewers get to
    enlarged_to: float = 0.0  # a cutoff that the whole period is raised to at its end
    looks: int = 1
    skipped: float = 0.0  # the share of wrong drafts that reviewers pass over


SCENARIOS = {
    "plain": Scenario(),
    "sample rate raised": Scenario(rates=(0.05, 0.3)),
    "sample rate raised as the error falls": Scenario(rates=(0.03, 0.3), drift=2.4),
    "backlog as the error rises": Scenario(reached=0.4, drift=0.3),
    "enlarged, with a backlog": Scenario(rates=(0.03, 0.03), enlarged_to=0.3, reached=0.4),
    "a look after every ruling": Scenario(looks=450),
    "reviewers skip the wrong ones": Scenario(skipped=0.8),
}


@dataclass(frozen=True)
class Failures:
    bound: bool  # at the last look, it was below the true error of the drafts that it covered
    certificate: bool  # at any look, a threshold was certified whose true error is above the budget
    alarm: bool  # at any look, with the true error at the budget
    certified: bool  # some threshold was, rightly or not


def run(scenario: Scenario, seed: int) -> Failures:
    chance, size = np.random.default_rng(seed), scenario.drafts
    is_early = np.arange(size) < size / 2
    risk, u, rate = chance.uniform(0, HIGHEST_RISK, size), chance.random(size), np.where(is_early, *scenario.rates)
    is_wrong = chance.random(size) < risk * np.where(is_early, scenario.drift, 1)
    is_skipped = is_wrong & (chance.random(size) < scenario.skipped)
    late = sorted(np.flatnonzero((rate <= u) & (u < scenario.enlarged_to)), key=lambda at: u[at])
    order = [int(at) for at in (*np.flatnonzero(u < rate), *late)]
    outcomes = np.where(is_skipped, "passed_over", np.where(is_wrong, "wrong", "right"))
    ruled = [Drawn(at, u[at], risk[at], True, str(outcomes[at]), is_enlargement=u[at] >= rate[at]) for at in order]
    waiting, cutoffs = [replace(each, outcome=None) for each in ruled], np.maximum(rate, scenario.enlarged_to)

    def samples() -> Iterator[Sample]:
        for done in np.linspace(0, scenario.reached * len(ruled), scenario.looks + 1).astype(int)[1:]:
            yield statistics.pool(ruled[:done] + waiting[done:], lambda end: cutoffs[:end].min(initial=1))

    best, is_alarm, last_certificate, last_alarm = 0.0, False, (0, 0), (0, 0)
    for sample in samples():
        if due := statistics.due(statistics.certificate_sizes(), sample.members, *last_certificate):
            members, last_certificate = sample.members[: due[0]], due
            candidates = statistics.thresholds(risk[: members[-1].id + 1].tolist())
            certified = statistics.certify(members, candidates, BUDGET, due[1])
            best = max(best, certified[0] if certified else 0)
        auto = [each for each in sample.members if each.passes(THRESHOLD)]
        if due := statistics.due(statistics.alarm_sizes(), auto, *last_alarm):
            is_alarm, last_alarm = is_alarm or bool(statistics.broken(auto[: due[0]], BUDGET, due[1])), due
    true_error = is_wrong[: sample.end][risk[: sample.end] <= THRESHOLD].mean()
    return Failures(bool(Tally.of(auto).upper_bound() < true_error), best > THRESHOLD, is_alarm, best > 0)


def rates(scenario: Scenario, runs: int) -> dict[str, float]:
    results = [vars(run(scenario, seed)) for seed in range(runs)]
    return {name: sum(result[name] for result in results) / runs for name in results[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    print("| Scenario | Bound too low | Certificate wrong | False alarm | Anything certified |\n|---|---|---|---|---|")
    for name, scenario in SCENARIOS.items():
        found = rates(scenario, runs)
        cells = [f"{share:.1%}" if key == "bound" or scenario.drift == 1 else "n/a" for key, share in found.items()]
        print(f"| {name.capitalize()} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

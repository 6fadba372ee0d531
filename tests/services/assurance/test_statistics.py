from dataclasses import replace

import pytest

from benchmarks import simulate_assurance as simulation
from services.assurance import statistics
from services.assurance.statistics import Drawn, Tally

RUNS = 200
ALLOWED = 0.05 + 2 * (0.05 * 0.95 / RUNS) ** 0.5


def drawn(*outcomes, **fields):
    return [Drawn(10 * at, 0.01 * at, 0.05, True, outcome, **fields) for at, outcome in enumerate(outcomes, 1)]


@pytest.mark.parametrize(
    ("checked", "wrong", "bound"), [(0, 0, 1), (59, 0, 1 - 0.05 ** (1 / 59)), (100, 5, 0.10225), (7, 7, 1)]
)
def test_the_bound_is_the_exact_one_sided_one(checked, wrong, bound):
    assert Tally(checked, wrong).upper_bound() == pytest.approx(bound, abs=1e-5)


def test_the_sample_ends_at_the_last_spot_check_reached_and_counts_those_passed_over_as_wrong():
    sample = statistics.pool(drawn("right", None, "passed_over", "right", None, None), lambda end: 1)
    assert (Tally.of(sample.members), sample.end, len(sample.reached)) == (Tally(4, 2), 50, 4)


def test_a_ruling_out_of_turn_passes_nothing_over():
    lots = drawn("right", None, "right", was_next=False)
    assert Tally.of(statistics.pool(lots, lambda end: 1).members) == Tally(1, 0)


def test_only_drafts_below_the_lowest_rate_are_pooled():
    assert [each.u for each in statistics.pool(drawn(*["right"] * 5), lambda end: 0.025).members] == [0.01, 0.02]


def test_half_an_enlargement_still_covers_the_whole_period():
    first, second, third = drawn("right", "right", None)
    late = [replace(second, is_enlargement=True), replace(third, id=5, is_enlargement=True)]
    sample = statistics.pool([first, *late], lambda end: 0.5)
    assert (len(sample.members), sample.end, sample.cutoff) == (2, None, 0.03)


@pytest.mark.parametrize(
    ("ruled", "last", "due"),
    [
        (99, (0, 0), None),
        (100, (0, 0), (100, 1)),
        (199, (100, 1), None),
        (450, (0, 0), (400, 3)),
        (150, (0, 1), (100, 2)),
    ],
)
def test_attempts_fall_at_preset_sizes_and_never_reuse_a_number(ruled, last, due):
    assert statistics.due(statistics.certificate_sizes(), drawn(*["right"] * ruled, None, "right"), *last) == due


def test_a_new_fault_raises_the_alarm_despite_a_long_clean_past():
    assert statistics.broken(drawn(*["right"] * 2960, *["wrong"] * 40), 0.1, 32) == Tally(100, 40)


@pytest.mark.parametrize("name", simulation.SCENARIOS)
def test_the_statements_fail_no_more_often_than_they_say(name):
    scenario = replace(simulation.SCENARIOS[name], drafts=2200, looks=min(20, simulation.SCENARIOS[name].looks))
    failed = simulation.rates(scenario, RUNS)
    assert failed["bound"] <= ALLOWED
    if scenario.drift == 1:
        assert failed["certificate"] <= ALLOWED
        assert scenario.skipped or failed["alarm"] <= ALLOWED


def test_the_simulation_catches_a_bound_that_pools_unequal_rates(monkeypatch):
    honest = statistics.pool
    monkeypatch.setattr(statistics, "pool", lambda lots, _: honest(lots, lambda end: 1))
    assert simulation.rates(simulation.SCENARIOS["sample rate raised as the error falls"], 40)["bound"] > 0.5

import numpy as np
import pytest

from docfuse.metrics.base import mean_percent
from docfuse.metrics.significance import bootstrap, interval, paired_p_value, resampling_units


def draws(values, units=None):
    return bootstrap(mean_percent(values, "", {}), range(len(values)) if units is None else units)


def test_the_interval_of_a_share_is_the_textbooks():
    assert interval(draws([1, 0] * 200)) == pytest.approx((50 - 1.96 * 2.5, 50 + 1.96 * 2.5), abs=0.5)


def test_sentences_that_agree_within_a_document_count_once():
    documents = [n // 4 for n in range(400)]
    units, name = resampling_units(documents)
    assert name == "documents"
    assert interval(draws([d % 2 for d in documents], units)) == pytest.approx((50 - 1.96 * 5, 50 + 1.96 * 5), abs=1)


def test_few_documents_give_blocks_and_say_so():
    units, name = resampling_units([n % 19 for n in range(300)])
    assert (name, units[9:11], max(units)) == ("blocks of 10 sentences", [0, 1], 29)


def p_value(a, b):
    return paired_p_value(100 * (np.mean(a) - np.mean(b)), draws(a) - draws(b))


def test_pairing_finds_a_small_steady_gain_and_none_in_a_copy():
    scores = np.random.default_rng(0).random(100)
    assert p_value(scores + 0.01, scores) < 0.002
    assert p_value(scores, scores) == 1


def test_equal_systems_differ_about_one_time_in_twenty():
    rng = np.random.default_rng(0)
    assert 2 <= sum(p_value(rng.random(60), rng.random(60)) < 0.05 for _ in range(120)) <= 13

import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.api import BeamSettings, load_system, score
from docfuse.methods.noisy_channel import Candidate, ChannelWeights, best_paths, lattices

SETTINGS = BeamSettings(beam=3, max_length_ratio=1, max_length_extra=3)


@given(st.lists(st.integers(1, 3), min_size=1, max_size=4), st.integers(0, 2), st.integers(0, 99))
def test_the_document_beam_equals_brute_force(sizes, context, seed):
    rng, weights = random.Random(seed), ChannelWeights(forward=2, backward=0.5, length=0.3)
    lattice = [[Candidate(f"{n}.{k}", -rng.random(), -rng.random(), k) for k in range(s)] for n, s in enumerate(sizes)]

    def lm(window):
        return -5 * random.Random(str((seed, *window))).random()

    def total(path):
        texts = [each.text for each in path]
        own = sum(2 * each.forward + 0.5 * each.backward + 0.3 * each.length for each in path)
        return own + sum(lm(texts[max(0, n - context) : n + 1]) for n in range(len(path)))

    found = best_paths([lattice, lattice[:1]], lambda windows: list(map(lm, windows)), context, weights, 27)
    assert found == [[each.text for each in max(product(*part), key=total)] for part in (lattice, lattice[:1])]


def test_a_candidate_has_the_backward_models_score_of_the_source(models):
    tm, backward = load_system(models["tm"]), load_system(models["tm_doc"])
    ((candidates, empty),) = lattices(tm, backward, SETTINGS, [["It is old.", ""]])
    assert len(candidates) > 1 and [each.text for each in empty] == [""]
    for each in candidates:
        assert each.backward == pytest.approx(score(backward, each.text, ["It is old."])[0], abs=1e-3)

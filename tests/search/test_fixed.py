"""A GPU's search step against the plain one. On a CPU a stand-in replays it, under the rules of CUDA graphs."""

import os
import random
import subprocess
import sys

import numpy as np
import pytest
import torch

from docfuse.errors import UserError
from docfuse.models.ensemble import load_ensemble
from docfuse.models.manifest import Buckets, Framing
from docfuse.models.native import graphs
from docfuse.models.native.kernels.ranking import Ranking
from docfuse.models.native.kernels.selection import Mixture
from docfuse.models.scorer import Prompt
from docfuse.search import fixed
from docfuse.search.beam import Beams
from docfuse.search.fusion import Alone, FusionRule, Learned, Merging, OnTheFly, Static
from docfuse.search.settings import TENTHS, BeamSettings, restricted_points
from docfuse.search.system import System
from replay import Illegal, StandIn
from support import BACKENDS, ROOT, backend, random_models

CUDA = BACKENDS[-1]
SETTINGS = BeamSettings(beam=3, max_length_ratio=1, max_length_extra=2)
LADDER = OnTheFly(restricted_points(TENTHS))
SYSTEMS = {  # the TM, the internal LM and the rule
    "alone": ("tm", "ilm", Alone),
    "static": ("tm", "no-context", lambda: Static((0.9, 0.6, 0.3))),
    "variants": ("tm", "zero", lambda: Static((0.9, 0.6, 0.3), (1, 0, 0.2))),
    "on-the-fly": ("tm", "ilm", lambda: LADDER),
    "unrestricted": ("tm", "ilm", lambda: OnTheFly([(1, 0, 0), (0.5, 1, 0.5)])),
    "window": ("tm_doc", "ilm", lambda: LADDER),
    "learned": ("tm_doc", "zero", lambda: Learned(700, restricted=True, per_subword=True)),
    "merging": ("tm", "ilm", lambda: Merging([16] * 3, 16)),
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory, vocabulary):
    """Models of one layer with absolute positions, and others with T5's relative ones."""
    t5 = {"relative_positions": Buckets(count=8, reach=12), "rms_epsilon": 1e-6, "gated": True}
    kinds = {"absolute": {}, "relative": t5}
    return {
        kind: random_models(tmp_path_factory.mktemp(kind), vocabulary, ending=4.0, decoder_layers=1, **changes)
        for kind, changes in kinds.items()
    }


def system_of(folders, name, device, positions="absolute"):
    (tm, ilm, rule), folder = SYSTEMS[name], folders[positions]
    models = load_ensemble(folder[tm], folder["lm"], folder.get(ilm, ilm), device)
    torch.manual_seed(0)
    for scorer in models.scorers.values():
        scorer.framing = Framing(after_source=[2], before_target=[2, 30]) if positions == "relative" else scorer.framing
        for stack in (scorer.network.encoder, scorer.network.decoder):
            if stack.positions:
                stack.positions.weight.normal_(std=2)
    return System(models.only("tm") if name == "alone" else models, rule())


def arrivals(name, steps=(0, 0, 0, 2, 5, 6), longest=6):
    """The prompts that join at each step."""
    rng, joining = random.Random(1), {}

    def sentences(count):
        return tuple(tuple(rng.choices(range(7, 700), k=rng.randint(1, longest))) for _ in range(count))

    for number, step in enumerate(steps):
        count = 1 + number % 3 if SYSTEMS[name][0] == "tm_doc" else 1
        variant = number % 2 if name == "variants" else 0
        joining.setdefault(step, []).append(Prompt(sentences(3), sentences(number % 4), count, variant))
    return joining


def search(system, joining, settings=SETTINGS, watch=lambda beams: None):
    beams, found, step = Beams(system, settings, keeps_all=True), {}, 0
    while step <= max(joining) or beams.prompts:
        if step in joining or beams.prompts:
            found.update(beams.step(joining.get(step, [])))
            watch(beams)
        step += 1
    return found


def check(system, joining, settings=SETTINGS, watch=lambda beams: None):
    """Compare whole n-best lists with those of the plain step."""
    found = search(system, joining, settings, watch)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCFUSE_STEP", "plain")
        expected = search(system, joining, settings)
    assert list(found) == list(expected)
    for ours, plain in zip(found.values(), expected.values(), strict=True):
        assert [each.sentences for each in ours.alternatives] == [each.sentences for each in plain.alternatives]
        assert [e.score for e in ours.alternatives] == pytest.approx([e.score for e in plain.alternatives], abs=1e-4)


def is_replaying(beams):
    return beams._stepper._replayer._replay is not None


@pytest.mark.parametrize("device", ["replayed", CUDA])
@pytest.mark.parametrize(
    ("name", "positions"), [*((name, "absolute") for name in SYSTEMS), ("static", "relative"), ("window", "relative")]
)
def test_a_replayed_search_equals_the_plain_one(folders, name, positions, device):
    replayed = []
    with backend(device) as place:
        system = system_of(folders, name, place, positions)
        check(system, arrivals(name), watch=lambda beams: replayed.append(is_replaying(beams)))
    assert sum(replayed) > len(replayed) / 2


@pytest.mark.parametrize("device", ["portable", CUDA])
@pytest.mark.parametrize("positions", ["absolute", "relative"])
def test_running_sentences_survive_every_change_of_shape(folders, positions, device, monkeypatch):
    for name, value in {"_FEW_ROWS": 1, "_FEW_SLOTS": 16, "_PATIENCE": 1}.items():
        monkeypatch.setattr(fixed, name, value)
    long = Prompt((tuple(range(100, 140)),), (tuple(range(200, 270)),))
    joining, sizes = arrivals("static", [0, 1, 1, 1, 1, 1, *range(4, 52, 4), 90]), []
    joining[3] = [long]
    with backend(device) as place:
        monkeypatch.setenv("DOCFUSE_STEP", "graph")
        system = system_of(folders, "static", place, positions)
        for scorer in system.models.scorers.values():
            scorer.network.output_bias[2] = -9  # every translation reaches its limit
        check(system, joining, watch=lambda beams: sizes.append(beams._stepper._sizes if beams.prompts else sizes[-1]))
    changes = np.diff(sizes, axis=0)[:, [0, 1, 3, 4]]  # the seats, S, the TM's F and the LM's P
    assert (changes > 0).any(axis=0).all() and (changes < 0).any(axis=0).all()


@pytest.mark.parametrize("device", ["replayed", CUDA])
def test_a_step_in_which_the_short_cut_is_not_exact_is_done_again(folders, device, monkeypatch):
    monkeypatch.setattr(fixed, "_DETOUR", 4)
    detours = []
    with backend(device) as place:
        system = system_of(folders, "on-the-fly", place)
        system.models.scorers["tm"].network.output_bias[300] = -150
        system.models.scorers["lm"].network.output_bias[300] = 150
        check(system, arrivals("on-the-fly"), watch=lambda beams: detours.append(beams._stepper._detour))
    assert detours[:5] == [3, 2, 1, 0, 3]


@pytest.mark.parametrize("device", ["portable", CUDA])
@pytest.mark.parametrize("rungs", [2, 4, 9, 11])
@pytest.mark.parametrize("spread", [1, 6, 60])
def test_the_short_cut_equals_equation_2_or_says_that_it_may_not(rungs, spread, device):
    torch.manual_seed(rungs)
    place, steps = "cuda" if device == "cuda" else "cpu", torch.arange(rungs) / (rungs - 1)
    terms, barred, totals = spread * torch.randn(2, 6, 50), torch.zeros(50), -9 * torch.rand(2, 2, 3)
    barred[[0, 3]] = totals[0, 0, 1] = totals[1, 1, 0] = -torch.inf
    scores = (terms[0].double() + barred + steps[:, None, None] * terms[1]).log_softmax(dim=2).amax(dim=0)
    expected = scores.view(2, 3, 50) + torch.where(torch.arange(50) == 2, totals[1, ..., None], totals[0, ..., None])

    points, barred = torch.stack([torch.ones(rungs), steps], dim=1).expand(2, -1, -1).to(place), barred.to(place)
    ranking = Ranking(barred, torch.tensor([0, 3, 2], device=place), 2, sentences=2, beam=3)
    mixture = Mixture([(term, None) for term in terms.to(place)], points, barred, is_ladder=True)
    ranking.start(mixture, *totals.to(place), short_cut=True)
    found = ranking.result(np.arange(2), checks_sums=True)
    assert (found is None) == (spread == 60)
    if found:
        total, rows, tokens = map(torch.from_numpy, found)
        torch.testing.assert_close(total, expected.flatten(1).topk(6).values.float(), atol=1e-4, rtol=0)
        torch.testing.assert_close(total, expected[torch.arange(2)[:, None], rows, tokens].float(), atol=1e-4, rtol=0)


@pytest.mark.parametrize("device", ["replayed", CUDA])
@pytest.mark.parametrize("name", ["alone", "on-the-fly"])
def test_nan_is_an_error(folders, name, device):
    with backend(device) as place, pytest.raises(UserError, match="NaN"):
        system = system_of(folders, name, place)
        system.models.scorers["tm"].network.output_bias[300] = torch.nan
        search(system, arrivals(name))


@pytest.mark.parametrize("device", ["replayed", CUDA])
def test_a_users_rule_is_not_captured_and_keeps_its_tensors(folders, device):
    class Own(FusionRule):
        def forward(self, step):
            self.scores = step.tm.log_probs * min(float(step.barred.max()) + 1, 1)
            self.copy = self.scores.clone()
            return self.scores

    def watch(beams):
        assert not is_replaying(beams) and torch.equal(beams.system.rule.scores, beams.system.rule.copy)

    with backend(device) as place:
        check(System(system_of(folders, "alone", place).models, Own()), arrivals("alone"), watch=watch)


def test_after_a_failed_capture_the_search_goes_on_without_graphs(folders, monkeypatch, caplog):
    def refuse(recorder, work):
        raise RuntimeError("operation not permitted when stream is capturing\nand some advice")

    monkeypatch.setattr(graphs.Replayer, "failed", False)
    monkeypatch.setattr(StandIn, "capture", refuse)
    with backend("replayed"):
        check(system_of(folders, "static", "cpu"), arrivals("static"))
    assert caplog.text.count("could not be captured as a CUDA graph (operation not permitted") == 1


@pytest.mark.parametrize("device", [CUDA])
def test_the_gpu_still_works_after_a_capture_that_it_refused(device):
    """In a process of its own, since the failure can leave torch's random numbers unusable."""
    program = """if True:
        import torch
        from docfuse.models.native.graphs import Replayer, recorder_for
        total, replayer = torch.zeros(1, device="cuda"), Replayer(recorder_for(torch.device("cuda")))
        for _ in range(4):
            replayer.run(lambda: total.add_(1 + 0 * float(total)))
        assert Replayer.failed and float(total) == 4 and torch.cuda.current_stream() == torch.cuda.default_stream()
    """
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_misspelt_kind_of_step_is_refused(folders, monkeypatch):
    monkeypatch.setenv("DOCFUSE_STEP", "graphs")
    with pytest.raises(UserError, match="graph, fixed or plain"):
        Beams(system_of(folders, "alone", "cpu"), SETTINGS)


@pytest.mark.parametrize(
    "work",
    [
        lambda x: x.add_(float(x[0])),
        lambda x: x[x > 0],
        lambda x: x[[0]],
        lambda x: x + torch.tensor([1.0, 2.0]),
        lambda x: x + torch.from_numpy(np.ones(2, np.float32)),
    ],
)
def test_the_stand_in_refuses_what_a_gpu_cannot_capture(work):
    values = torch.ones(2)
    with torch.inference_mode(), pytest.raises(Illegal):
        StandIn().capture(lambda: work(values))


def test_the_stand_in_keeps_the_numbers_and_addresses_of_the_capture():
    state, result = {"input": torch.ones(2), "factor": 2}, torch.zeros(2)
    replay = StandIn().capture(lambda: result.copy_(state["input"] * state["factor"]))
    assert result.tolist() == [0, 0]
    state["input"][0], state["factor"] = 5, 3
    replay()
    assert result.tolist() == [10, 2]
    state["input"] = torch.ones(2)
    with pytest.raises(Illegal, match="freed"):
        replay()


def test_a_step_waits_once_also_when_sentences_join(folders, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.decoder.counting import Counts, counting

    with backend("portable"):
        monkeypatch.setenv("DOCFUSE_STEP", "fixed")
        beams, joining = Beams(system_of(folders, "window", "cpu"), SETTINGS), arrivals("window")
        for step in range(8):
            with counting(counts := Counts(), 700):
                beams.step(joining.get(step, []))
            assert counts.waits == 1

    ones = torch.ones(3, 700)
    with torch.inference_mode(), counting(counts := Counts(), 700):
        int((ones.T.T.float() + 1).relu_()[[0]].sum())
    assert counts == Counts(operations=6, waits=2, scores=7 * 700)


def test_the_gpu_check_says_why_it_cannot_run(tmp_path):
    command = [sys.executable, ROOT / "benchmarks/decoder/gpu_check.py"]
    done = subprocess.run(command, cwd=tmp_path, env={**os.environ, "CUDA_VISIBLE_DEVICES": ""}, capture_output=True)
    assert done.returncode == 1 and b"needs an NVIDIA GPU" in done.stderr and not list(tmp_path.iterdir())

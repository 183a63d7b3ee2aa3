"""Exact and racing grid search, against decoding each point alone."""

import json
from itertools import pairwise

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from docfuse.api import BeamSettings, Request, Translator, named_models
from docfuse.corpus.shards import Shard
from docfuse.metrics.overlap import bleu_of
from docfuse.models.ensemble import load_ensemble
from docfuse.search.forced import passage_examples, sentence_scores
from docfuse.search.settings import Grid, StaticScales
from docfuse.search.system import assemble
from docfuse.testsets.passages import Passage
from docfuse.tuning import candidates, racing
from docfuse.tuning.choices import CustomChoice, GridPlan
from docfuse.tuning.grid import GridSearch
from docfuse.tuning.sheet import Block, Entry, Journal
from support import ROOT

SETTINGS = BeamSettings(beam=3, max_length_ratio=1, max_length_extra=3)
FEW = Grid(tm=[1], lm=[0, 0.3, 0.6], ilm=[0, 0.3]).points()
MANY = Grid(tm=[0.5, 0.7, 1], lm=[0, 0.2, 0.3, 0.6], ilm=[0, 0.1, 0.3, 0.6]).points()
TRUE = StaticScales(values=(1, 0.3, 0.3))


def translate(ensemble, scales, passages, settings=SETTINGS):
    return list(Translator(assemble(ensemble, scales), settings).translate(map(Request.of, passages)))


def written_by(ensemble, scales, documents):
    passages = [Passage.of(document) for document in documents]
    return [Passage(p.source, lines) for p, lines in zip(passages, translate(ensemble, scales, passages), strict=True)]


def bleu_alone(ensemble, scales, passages, settings=SETTINGS):
    lines = [line for document in translate(ensemble, scales, passages, settings) for line in document]
    return sacrebleu.corpus_bleu(lines, [[line for passage in passages for line in passage.reference]]).score


@pytest.fixture(scope="module")
def ensemble(models):
    return load_ensemble(models["tm"], models["lm"], models["ilm"])


@pytest.fixture(scope="module")
def passages(ensemble, parallel):
    return written_by(ensemble, TRUE, parallel[:96:6])


def search(models, points, passages, tm="tm", journals=None, decoding=SETTINGS, **settings):
    plan = GridPlan(candidates=points, valid="unused", documents=None, decoding=decoding, **settings)
    return GridSearch(named_models(models[tm], models["lm"], models["ilm"]), plan, passages, journals)


def test_the_papers_grid_has_1331_points():
    assert len(set(Grid().points())) == 11**3
    assert len(Grid().points(has_ilm=False)) == 11**2


def test_exact_mode_equals_each_point_alone_in_int8_too(models, ensemble, passages):
    settings = SETTINGS.model_copy(update={"precision": "int8"})
    _, trials = search(models, FEW, passages[:6], decoding=settings).choose()
    assert [t.bleu for t in trials] == pytest.approx(
        [bleu_alone(ensemble, t.scales, passages[:6], settings) for t in trials]
    )


@pytest.mark.parametrize("tm", ["tm", "tm_doc"])
def test_exact_mode_equals_each_point_alone(models, parallel, tm):
    ensemble = load_ensemble(models[tm], models["lm"], models["ilm"])
    passages = written_by(ensemble, TRUE, parallel[:12:6])
    best, trials = search(models, FEW, passages, tm).choose()
    assert best.scales == TRUE
    assert [t.bleu for t in trials] == pytest.approx([bleu_alone(ensemble, t.scales, passages) for t in trials])
    assert len({trial.bleu for trial in trials}) > 3


def test_a_users_rule_is_searched_in_the_same_way(models, ensemble, passages):
    parameters = {"scale": [0, 0.3, 1], "confidence": [0.2, 1]}
    rule = CustomChoice(file=ROOT / "examples/when_unsure.py", name="WhenUnsure", parameters=parameters)
    best, trials = search(models, rule, passages[:2]).choose()
    assert best.scales.parameters == {"scale": 0.3, "confidence": 1}
    assert [t.bleu for t in trials] == pytest.approx([bleu_alone(ensemble, t.scales, passages[:2]) for t in trials])


def test_ties_go_to_the_references_likelihood(models, ensemble, parallel):
    points, passages = [(scale, 0, 0) for scale in (1, 0.1, 0.5)], [Passage.of(parallel[0])]  # alike to greedy search
    best, trials = search(models, points, passages, decoding=BeamSettings(beam=1)).choose()
    examples = list(passage_examples(ensemble, passages))
    expected = [sum(sentence_scores(assemble(ensemble, trial.scales), examples)) for trial in trials]
    assert len({trial.bleu for trial in trials}) == 1
    assert [trial.log_likelihood for trial in trials] == pytest.approx(expected, rel=1e-5)
    assert best is trials[np.argmax(expected)] is not trials[0]


@pytest.fixture(scope="module")
def race(models, passages):
    return search(models, MANY, passages, mode="racing").choose()


def test_racing_finds_the_point_that_wrote_the_references_and_drops_the_rest(race, ensemble, passages):
    best, trials = race
    assert (best.scales, best.bleu) == (TRUE, pytest.approx(100))
    assert best.rounds[-1]["sentences"] == sum(len(passage.source) for passage in passages)
    dropped = [trial for trial in trials if trial.bleu is None]
    assert len(dropped) > len(trials) / 2
    assert all(0 < len(trial.rounds) < len(best.rounds) for trial in dropped)


@pytest.mark.parametrize("mode", ["exact", "racing"])
def test_shards_give_the_same_result_and_leave_nothing_to_decode(models, passages, mode, monkeypatch):
    points, some = MANY[20:], passages[:5]
    expected, blocks = search(models, points, some, mode=mode).choose(), []
    for number in range(len(search(models, points, some, mode=mode).rounds)):
        earlier = list(blocks)
        for shard in Shard.all(7 if mode == "exact" else 2):
            (job := search(models, points, some, mode=mode)).add(earlier)
            blocks.append(job.run_shard(number, shard))
    entries = [entry for block in blocks for entry in block.entries]
    assert len(entries) == len(set(entries))
    monkeypatch.delattr(candidates.Candidates, "decode")
    (last := search(models, points, some, mode=mode)).add(blocks)
    assert last.choose() == expected


def test_an_interrupted_race_repeats_nothing_and_other_data_reuses_nothing(
    models, passages, race, tmp_path, monkeypatch
):
    decode, decoded = candidates.Candidates.decode, []

    def failing(self, entries):
        if len(decoded) == 2 and not (tmp_path / "failed").exists():
            (tmp_path / "failed").touch()
            raise KeyboardInterrupt
        decoded.append(entries)
        return decode(self, entries)

    monkeypatch.setattr(candidates.Candidates, "decode", failing)
    with pytest.raises(KeyboardInterrupt):
        search(models, MANY, passages, journals=tmp_path, mode="racing").choose()
    again = search(models, MANY, passages, journals=tmp_path, mode="racing")
    (again.journal.folder / "cut.npz").write_bytes(b"PK")
    again.resume()
    assert again.sheet.seconds > 0
    assert again.choose() == race
    assert len({entry for entries in decoded for entry in entries}) == sum(map(len, decoded))
    assert not search(models, MANY, passages[1:], journals=tmp_path, mode="racing").journal.blocks()


@given(st.lists(st.integers(1, 3000), min_size=1, max_size=60), st.integers(0, 99))
def test_samples_grow_to_the_whole_set(lengths, seed):
    samples = [dict(round_.sample) for round_ in racing.rounds(lengths, 1331, 12, seed)]
    assert samples[-1] == dict(enumerate(lengths))
    assert sum(samples[0].values()) <= 1.5 * max(12, sum(lengths) / 160 + 1)
    for smaller, larger in pairwise(samples):
        assert all(size <= larger[document] for document, size in smaller.items())


def statistics(rng, quality, sentences=300):
    totals = rng.integers(5, 20, sentences)[:, None] - np.arange(4)
    lengths = totals[:, :1] + [0, 1]
    return np.hstack([lengths, rng.binomial(totals, quality ** np.arange(1, 5)), totals])


def test_the_error_of_a_difference_is_the_bootstraps():
    rng = np.random.default_rng(0)
    pair = np.array([statistics(rng, 0.7), statistics(rng, 0.6)])
    shares = racing._contributions(pair, np.array([bleu_of(totals) for totals in pair.sum(axis=1)]))
    draws = [np.subtract(*map(bleu_of, pair[:, rng.integers(300, size=300)].sum(axis=1))) for _ in range(600)]
    assert np.subtract(*shares).std() * 300**0.5 == pytest.approx(np.std(draws), rel=0.1)


def test_only_clearly_worse_points_are_dropped_and_a_tie_is_thinned_evenly():
    rng = np.random.default_rng(0)
    points = np.array([statistics(rng, quality) for quality in (0.7, 0.5, 0.7, 0.7)])
    assert racing.survivors(points, 4) == [0, 2, 3]
    assert racing.survivors(points[[1, 0, 0, 0, 0]], 1) == [3]
    ahead = points[0].copy()
    ahead[0, 2:6] = ahead[0, 6:]  # one sentence is perfect
    assert racing.survivors(np.array([ahead] * 8 + [points[0]] * 8), 4) == [2, 6, 10, 14]


def test_the_middle_of_a_tie_goes_on_and_its_neighbours_join():
    points = Grid(tm=[1], lm=[0, 0.1, 0.2, 0.5, 9], ilm=[0, 0.5, 1]).points()  # steps count, not values
    positions, tie = racing.grid_positions(points), np.array([statistics(np.random.default_rng(0), 0.7)] * len(points))
    assert [points[p] for p in racing.survivors(tie, 1, positions)] == [(1, 0.2, 0.5)]
    cross = [(1, 0.1, 0.5), (1, 0.2, 0), (1, 0.2, 0.5), (1, 0.2, 1), (1, 0.5, 0.5)]
    assert [points[p] for p in racing.survivors(tie, 5, positions)] == cross
    leaders = [points.index((1, lm, 0)) for lm in (0, 0.1, 0.2)]
    around = Grid(tm=[1], lm=[0, 0.1, 0.2], ilm=[0, 0.5]).points()
    assert [points[p] for p in racing.neighbours(positions, leaders)] == around


def test_a_dropped_neighbour_of_the_leader_comes_back_and_wins(models, passages, monkeypatch):
    race, true = search(models, MANY, passages[:5], mode="racing"), MANY.index(TRUE.values)
    beside, far = MANY.index((1, 0.2, 0.1)), MANY.index((0.5, 0.2, 0.1))
    survivors = racing.survivors
    monkeypatch.setattr(racing, "survivors", lambda s, *more: [beside] if len(s) == len(MANY) else survivors(s, *more))
    best, trials = race.choose()
    assert best is trials[true] and best.bleu == pytest.approx(100) and len(best.rounds) == 1 + 4
    assert len(trials[far].rounds) == 1 and sum(len(trial.rounds) > 1 for trial in trials) == 2 * (9 + 9 - 4)


def test_a_race_goes_on_from_a_journal_of_other_rounds(models, passages, race, tmp_path):
    """An earlier release scored other samples at other points."""
    earlier = search(models, MANY, passages, journals=tmp_path, mode="racing")
    document, size = earlier.rounds[0].sample[0]
    earlier.decode([Entry(2, document, size, 0), Entry(2, document, 1, 1), Entry(3, document, 2, 2)], 0)
    (again := search(models, MANY, passages, journals=tmp_path, mode="racing")).resume()
    assert Entry(2, document, size, 0) in again.sheet and again.choose() == race


def test_a_race_of_the_papers_grid_decodes_few_sentences_and_finds_a_smooth_peak(models, monkeypatch):
    points, peak, rng = Grid().points(), np.array([0.8, 0.3, 0.2]), np.random.default_rng(0)
    chance, work = rng.random((40, 25, 4, 1)) + rng.normal(0, 0.2, (40, 25, 4, 200)), []

    def decode(self, entries):
        work.append(sum(entry.beam * entry.sentences for entry in entries))
        rows = [
            (chance[e.document, : e.sentences] < 0.6 - np.square(points[e.point] - peak).sum()).sum(axis=2)
            for e in entries
        ]
        return Block(entries, np.pad(np.concatenate(rows), [(0, 0), (2, 4)], constant_values=200), 0)

    monkeypatch.setattr(candidates.Candidates, "decode", decode)
    documents = [Passage(["a"] * 25, ["b"] * 25)] * 40
    best, _ = search(models, points, documents, decoding=BeamSettings(), mode="racing").choose()
    assert best.scales.values == tuple(peak)
    assert sum(work) < 40 * 12 * 1000  # exact mode would take 1,331 decodings of the 1,000 sentences


@pytest.fixture
def tune(docfuse, models, passages, tmp_path):
    for side in ("source", "reference"):
        (tmp_path / side).write_text("\n\n".join("\n".join(getattr(p, side)) for p in passages[:3]) + "\n")
    named = [f"--{role}={models[role]}" for role in ("tm", "lm", "ilm")]
    files = [f"--{name}={tmp_path / name}" for name in ("source", "reference", "output")]
    grid = ["--tm-scales=0.5,1", "--lm-scales=0,0.3,0.6", "--ilm-scales=0,0.3,0.6", "--beam=2"]
    return lambda *more: docfuse("tune", *named, *files, *grid, *more)


def test_the_command_stores_scales_that_translate_reads(tune, docfuse, models, tmp_path, monkeypatch):
    monkeypatch.setattr("docfuse.translation.checks.faults", lambda *_: [])  # a random model fails many
    status, output, _ = tune()
    trials = json.loads((tmp_path / "output/trials.json").read_text())
    named = [f"--{role}={models[role]}" for role in ("tm", "lm", "ilm")]
    _, text, _ = docfuse(
        "translate", *named, "--beam=2", "--scales", tmp_path / "output", "--input", tmp_path / "source"
    )
    lines, references = (list(filter(None, t.splitlines())) for t in (text, (tmp_path / "reference").read_text()))
    expected = sacrebleu.corpus_bleu(lines, [references]).score
    assert (status, len(trials)) == (0, 18)
    assert max(trial["bleu"] or 0 for trial in trials) == pytest.approx(expected)
    assert f"BLEU {expected:.2f}" in output
    assert {path.name for path in tmp_path.iterdir()} == {"source", "reference", "output"}


@pytest.mark.parametrize("mode", ["--mode=exact", "--mode=racing"])
def test_the_commands_shards_do_all_the_decoding(tune, mode):
    expected = tune(mode)[1]
    for _ in range(6):
        if all("without --shard" in said for said in [tune(mode, f"--shard={index}/2")[1] for index in (2, 1)]):
            break
    assert tune(mode) == (0, expected, "")


def test_a_journal_survives_damage_to_any_byte(tmp_path):
    journal, block = Journal(tmp_path), Block([Entry(2, 0, 3, 5)], np.arange(30, dtype=np.int32).reshape(3, 10), 1.5)
    journal.add(block)
    (path,) = tmp_path.iterdir()
    whole, kept = path.read_bytes(), 0
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        for found in journal.blocks():
            kept += 1
            assert (found.entries, found.statistics.tolist()) == (block.entries, block.statistics.tolist())
    assert kept < len(whole) / 2


def test_the_command_replaces_no_other_folder(tune, tmp_path):
    (tmp_path / "output").mkdir()
    (tmp_path / "output" / "thesis.tex").write_text("kept")
    status, _, errors = tune()
    assert status == 1 and "name another" in errors
    assert (tmp_path / "output" / "thesis.tex").read_text() == "kept"

import pytest
import torch

from docfuse.api import BeamSettings, Request, Translator, load_system
from docfuse.models.scorer import Prompt
from docfuse.search import requests as scheduling
from docfuse.search.beam import Beams
from support import beam_search, random_models

SETTINGS = BeamSettings(beam=3, max_length_ratio=1, max_length_extra=3)


@pytest.fixture(scope="module")
def documents(parallel):
    english = [[source for source, _ in document] for document in parallel]
    return [english[0][:1], english[7][:2], [*english[14], *english[21]][:7]]


def fused(models, tm="tm"):
    return load_system(models[tm], models["lm"], models["ilm"], "1,0.8,0.3")


def translate(system, documents, batch_size=None):
    return list(Translator(system, SETTINGS, batch_size).translate(map(Request, documents)))


@pytest.mark.parametrize("tm", ["tm", "tm_doc"])
def test_output_depends_on_context_but_not_on_batches_or_neighbours(models, documents, tm, monkeypatch):
    system = fused(models, tm)
    alone = [translate(system, [document])[0] for document in documents]
    assert translate(system, documents, 1) == translate(system, documents, 8) == alone
    assert translate(system, documents[::-1], 2)[::-1] == alone
    assert [lines[0] for lines in translate(system, [[sentence] for sentence in documents[2]])] != alone[2]
    monkeypatch.setattr(scheduling, "_CHUNK_SENTENCES", 2)
    assert translate(system, documents) == alone


def test_the_lm_reads_the_last_two_sentences_of_the_systems_own_output(models, vocabulary, documents):
    system, output = fused(models), []
    for sentence in documents[2]:
        prompt = Prompt((tuple(vocabulary.encode(sentence)),), tuple(output[-2:]))
        output += beam_search(system, [prompt], SETTINGS)[0].sentences
    assert translate(system, documents[2:]) == [list(map(vocabulary.decode, output))]


def test_a_document_tm_keeps_the_last_sentence_of_each_window(models, vocabulary, documents):
    system, source = fused(models, "tm_doc"), [tuple(vocabulary.encode(sentence)) for sentence in documents[2]]
    (window,) = beam_search(system, [Prompt(tuple(source[2:5]), sentences=3)], SETTINGS)
    assert translate(system, documents[2:])[0][4] == vocabulary.decode(window.sentences[2])


@pytest.mark.parametrize("tm", ["tm", "tm_doc"])
def test_context_sentences_count_but_are_left_out(models, documents, tm):
    translator = Translator(fused(models, tm), SETTINGS)
    whole, last = translator.translate([Request(documents[2]), Request(documents[2], context=5)])
    assert last == whole[5:]


@pytest.mark.parametrize("tm", ["tm", "tm_doc"])
def test_overlong_input_gives_one_output_each_and_is_counted(vocabulary, tmp_path, tm):
    translator = Translator(fused(random_models(tmp_path, vocabulary, max_positions=40, ending=-9), tm), SETTINGS)
    (lines,) = translator.translate([Request(["ist " * 50, "", "ist " * 15, "is " * 15, "ist " * 15])])
    assert list(map(bool, lines)) == [True, False, True, True, True]
    assert translator.counts["overlong lines translated in parts"] == 1
    assert translator.counts["sentences with their context shortened"] >= 3


def test_a_batch_that_does_not_fit_the_gpu_is_halved(models, documents, monkeypatch):
    def small_gpu(beams, joining=()):
        ended = step(beams, joining)
        if len(beams.prompts) + len(ended) > 2:
            raise torch.cuda.OutOfMemoryError
        return ended

    step, expected = Beams.step, translate(load_system(models["tm"]), documents)
    monkeypatch.setattr(Beams, "step", small_gpu)
    assert translate(load_system(models["tm"]), documents) == expected


def test_a_finished_sentences_place_is_refilled_at_once(models, documents, monkeypatch):
    def counting(beams, joining=()):
        sizes.append(len(beams.prompts) + len(joining))
        return step(beams, joining)

    step, sizes = Beams.step, []
    monkeypatch.setattr(Beams, "step", counting)
    translate(fused(models), [documents[2], documents[2][::-1], documents[2][3:], documents[1]], 2)
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] == 2

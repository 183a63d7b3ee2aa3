"""The method as the API reaches it."""

import subprocess
import sys

import pytest

from docfuse import api
from docfuse.testsets.passages import Passage

VERSIONS = ["Sie ist alt.", "Er ist alt.", "Es ist alt."]


@pytest.mark.parametrize("roles", [{"tm": "tm"}, {"tm": "tm_doc"}, {"tm": "tm", "lm": "lm", "ilm": "ilm"}])
def test_our_own_models_draft_and_judge(models, roles):
    folders = {role: models[name] for role, name in roles.items()}
    system = api.load_system(**folders, method={"kind": "revision", "caution": 1000})
    document = ["The lamp fell.", "", "It is old."]
    alone = api.translate(api.load_system(folders["tm"]), [[line] for line in document], beam=2)
    assert list(api.translate(system, [document], beam=2)) == [[line for (line,) in alone]]
    forward, backward = (
        api.score(system, "It is old.", texts, document[:1], ["Die Lampe fiel."])
        for texts in (VERSIONS, VERSIONS[::-1])
    )
    assert len(set(forward)) == 3
    assert [score - forward[-1] for score in forward] == pytest.approx(backward[::-1], abs=1e-3)


def test_tuning_writes_weights_that_the_system_then_uses(models, tmp_path):
    system = api.load_system(models["tm"], method="revision")
    context = ["Hello."], ["Hallo."]
    items = [Passage(["It is old."], VERSIONS[1:2], *context, wrong=VERSIONS[::2])] * 40
    system.setup.method.tune(api.Translator(system, api.BeamSettings(beam=1)), {"items": items}, tmp_path)
    tuned = api.load_system(models["tm"], method="revision", weights=tmp_path)
    assert api.score(tuned, "It is old.", VERSIONS, *context) != api.score(system, "It is old.", VERSIONS, *context)


def test_it_needs_a_judge(models):
    with pytest.raises(api.UserError, match="needs a judge"):
        api.load_system(models["tm"], method={"kind": "revision", "tm_judges": False})


def test_its_settings_are_read_without_torch():
    code = "import sys, docfuse.methods.revision.language; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_real_models_follow_the_noun_and_leave_the_weather_alone():
    method = {"kind": "revision", "masked_lm": "google-bert/bert-base-german-cased"}
    try:
        system = api.load_system("google-t5/t5-small", usage=api.Usage(target_language="de"), method=method)
    except api.UserError as error:
        pytest.skip(f"needs two models from Hugging Face: {error}")
    documents = [[f"I bought a {noun}.", "It is broken."] for noun in ("lamp", "table")]
    translated = api.translate(system, [*documents, ["The dog ate the cake.", "It was raining."]], beam=4)
    assert [document[-1].split()[0] for document in translated] == ["Sie", "Er", "Es"]

import json

import pytest
import yaml

from docfuse.config.schema import Config
from docfuse.config.validation import load_config
from docfuse.errors import UserError
from support import ROOT, shipped

TASK = "task_settings.demo"


def changed(key, value):
    config = place = shipped("demo")
    *path, last = key.split(".")
    for name in path:
        place = place[int(name)] if isinstance(place, list) else place.setdefault(name, {})
    place[last] = value
    return config


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("decoding.beam_sise", 4, r"decoding\.beam_sise: unknown key 'beam_sise'; did you mean 'beam'"),
        ("sedes", {}, "did you mean 'seeds'"),
        (f"{TASK}.recipes.lm.dropuot", 0, r"recipes\.lm\.dropuot.*'dropout'"),
        (f"{TASK}.mono.0.encodng", "x", "'encoding'"),
        ("own_systems.x", {"lm": "lm", "scales": {"kind": "grid", "restrictd": True}}, "'restricted'"),
        (f"{TASK}.vocabulary.size", -5, r"vocabulary\.size: .*greater than 0 \(found -5\)"),
        (f"{TASK}.recipes.tm.heads", 5, "multiple of `heads`"),
        (f"{TASK}.mono.0.files.target", "nowhere.txt", r"mono\.0\.files\.target: there is no file nowhere\.txt"),
        (f"{TASK}.mono.0.files.target", {"url": "http://127.0.0.1/a", "sha256": "abc"}, "sha256"),
        (f"{TASK}.mono.0.format", "tmx", r"takes the files \(text\)"),
        (f"{TASK}.models.tm", "nowhere", "not a model folder"),
        ("tasks", ["dmeo"], "did you mean 'demo'"),
        ("experiment", "../up", "experiment"),
        ("systems", ["lm_statik"], "did you mean 'lm_static'"),
        ("seeds.tm", [1, 1], "listed twice"),
        ("own_systems.baseline", {}, "is taken"),
        ("own_systems.x", {"lm": "lm"}, "say how the LM is used"),
        ("own_systems.x", {"method": "nbset"}, r"own_systems\.x\.method: unknown method 'nbset'; did you mean 'nbest'"),
        ("own_systems.x", {"method": {"kind": "doc-repair", "modle": "tm"}}, "did you mean 'model'"),
        (
            "own_systems.x",
            {"lm": "lm", "scales": {"kind": "noisy-channel", "backwad": "tm"}},
            "did you mean 'backward'",
        ),
        ("own_systems.x", {"lm": "lm", "rerank_pronoun": True}, "did you mean 'rerank_pronouns'"),
        ("own_systems.x", {"lm": "lm", "rerank_pronouns": True, "rerank": True}, "each choose a method"),
        ("own_systems.x", {"lm": "lm", "ilm": "ilm", "rerank_pronouns": True}, "give `scales`"),
        ("own_systems.x", {"rerank_pronouns": True}, "pronoun-reranking needs `lm`"),
        ("own_systems.x", {"rerank": True}, "nbest needs `scales`"),
        ("own_systems.x", {"lm": "lm", "repair": "doc_repair"}, "doc-repair takes no `lm`"),
        ("own_systems.x", {"repair": "tm"}, "name a translation model from de to de"),
        ("own_systems.x", {"repair": "doc_repair", "context": {"strategy": "own-output"}}, "no `context.strategy`"),
        ("own_systems.x", {"lm": "lm", "ilm": "ilm", "method": "noisy-channel"}, "takes no `ilm`"),
        ("own_systems.x", {"lm": "lm", "scales": {"kind": "static", "values": [1, 1, 1]}}, "name an `ilm`"),
        ("own_systems.x", {"scales": {"kind": "learned"}}, "name an `lm`"),
        ("own_systems.x", {"tm": None}, "name a `tm`"),
        ("own_systems.x", {"tm": "backward"}, "is a translation model from de to en; name .* from en to de"),
        ("own_systems.x", {"lm": "tm", "scales": {"kind": "grid"}}, "name a language model of de"),
        (f"{TASK}.models.tn", "nowhere", "unknown model.*'tn'"),
        (f"{TASK}.testsets", {"shuffled": {"format": "tsv", "files": {"text": __file__}}}, "needs a set named `valid`"),
        ("own_tables.planted.columns", ["test:blue"], "did you mean 'bleu'"),
    ],
)
def test_a_mistake_is_refused_by_its_key(key, value, message):
    with pytest.raises(UserError, match=message):
        load_config(changed(key, value))


def test_a_config_inherits_no_experiment():
    with pytest.raises(UserError, match="stands alone"):
        load_config({"decoding": {"beam": 4}})


def test_the_internal_lm_has_the_tms_recipe_and_the_lms_smoothing():
    config = load_config(yaml.safe_load((ROOT / "config.yaml").read_text()))
    recipes = config.task_settings["news"].recipes
    assert (recipes.tm.label_smoothing, recipes.ilm.label_smoothing, recipes.lm.label_smoothing) == (0.2, 0.1, 0.1)
    assert (recipes.ilm.updates, recipes.ilm.batch, recipes.lm.updates, recipes.lm.batch) == (1e5, 22e3, 3e5, 90e3)
    assert config.comet == "Unbabel/wmt22-comet-da"


def test_the_published_schema_is_current():
    """Run `make schema` if this fails."""
    assert json.loads((ROOT / "configs" / "schema.json").read_text()) == Config.model_json_schema()

import shutil

import pytest
import yaml

from support import ROOT, shipped, snakemake

AWARE = [
    *("lm_static", "lm_on_the_fly", "lm_learned", "lm_pmi", "lm_merging_module", "lm_rerank_pronouns"),
    *("lm_static_ilm_h0", "lm_static_ilm_mini_self_attention", "bt", "doc_baseline", "doc_lm_on_the_fly", "unsure"),
]
GRID = {"tm": [0.5, 1], "lm": [0, 0.5, 1], "ilm": [0, 0.5, 1]}
UNAWARE = ["baseline", "bt_sentences"]


class Experiment:
    """A smaller demo, run by Snakemake in its conda environments, in a folder with a space in its name."""

    aware, unaware = AWARE, UNAWARE

    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results" / "demo"
        self.config = config = shipped("demo")
        task = config["task_settings"]["demo"]
        task["planted"] |= {"valid": 24, "test": 24, "pronouns": 120}
        task["back_translation"]["shards"] = 2
        task["recipes"]["sentence_lm"] = {"updates": 150}
        config["tuning"] |= {"documents": 12, "restricted_grid": [0, 0.5], "grid": GRID}
        shutil.copy(ROOT / "examples" / "when_unsure.py", folder / "rule.py")
        rule = {"file": "rule.py", "name": "WhenUnsure", "parameters": {"scale": [0, 0.6], "confidence": [0.7]}}
        config["own_systems"] = {"unsure": {"lm": "lm", "ilm": "ilm", "scales": {"kind": "custom", **rule}}}
        columns = ["pronouns:contrastive_acc", "pronouns:pronoun_f1", "pronouns:bleu"]
        config["own_tables"]["control"] = {"title": "It's $(a) {control}", "rows": UNAWARE + AWARE, "columns": columns}
        rows = ["baseline", "lm_static_restricted", "lm_learned_agnostic_valid"]
        config["own_tables"]["scales"] = {"title": "Scales", "rows": rows, "columns": ["-:lambda"]}
        config["own_tables"]["planted"]["rows"] += ["noisy_channel", "doc_repair"]
        columns = ["test:apt", "test:consistency", "pronouns+true:context_gain"]
        columns += [{"testset": "pronouns+none", "metric": "pronoun_f1", "against": "pronouns+true"}]
        config["own_tables"]["survey"] = {"title": "Survey", "rows": ["baseline", "lm_on_the_fly"], "columns": columns}
        config["report"] = ["control", "scales", "survey", "planted", "table4", "table9", "table10", "figure1"]

    def run(self, *arguments, check=True, **changes):
        (self.folder / "config.yaml").write_text(yaml.safe_dump({**self.config, **changes}))
        return snakemake(self.folder, *arguments, "--configfile", "config.yaml", check=check).stdout


@pytest.fixture(scope="session")
def experiment(tmp_path_factory):
    experiment = Experiment(tmp_path_factory.mktemp("my experiment"))
    experiment.output, experiment.first_run = experiment.run(), tmp_path_factory.mktemp("first run")
    for name in ("report.html", "scores.tsv", "tables/planted.tsv"):  # later tests change them
        shutil.copy(experiment.results / name, experiment.first_run)
    return experiment

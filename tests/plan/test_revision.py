"""The method `revision` in the workflow, with the jobs run in this process."""

from pathlib import Path

import pytest
import transformers
from lxml import html

import tiny
from docfuse import api
from docfuse.config.validation import load_config
from docfuse.methods.revision import running
from docfuse.translation.presets import PRESETS
from docfuse.workflow.overview.report import report_text
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.steps import job_text, run_job
from support import shipped

DRAFTS = {"The lamp fell.": "Die Lampe fiel.", "It is old.": "Es ist alt."}


def test_an_imported_masked_lm_judges_and_the_report_shows_the_changes(tmp_path, monkeypatch, models):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(running, "_drafter", lambda _: lambda sources: [DRAFTS[each] for each in sources])
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "die", "lampe", "fiel", ".", "es", "er", "sie", "ist", "alt"]
    tokenizer = transformers.BertTokenizer(vocab={word: number for number, word in enumerate(words)})
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 40}
    bert = tiny.save(
        tmp_path / "bert",
        tokenizer,
        transformers.AutoModelForMaskedLM,
        transformers.BertConfig(vocab_size=len(words), **sizes),
    )
    Path("en").write_text("The lamp fell.\nIt is old.\n\n" * 2)
    Path("de").write_text("Die Lampe fiel.\nSie ist alt.\n\n" * 2)
    task = {
        "source_language": "en",
        "target_language": "de",
        "testsets": {"test": {"files": ["en", "de"], "shards": 2}},
    }
    task["models"] = {"tm": str(models["tm"]), "bert": {"huggingface": str(bert)}}
    method = {"kind": "revision", "masked_lm": "bert", "caution": -1000}
    own = {"own_systems": {"mine": {"method": method}}, "report": ["mine"]}
    own["own_tables"] = {"mine": {"title": "Mine", "rows": ["mine"], "columns": ["test:pronoun_f1"]}}
    plan = Plan(load_config({"experiment": "e", "tasks": "t", "task_settings": {"t": task}, **own}))
    needed = {job.output for job in plan.graph.ancestors(plan.targets["mine"])}
    for output in filter(needed.__contains__, plan.graph.outputs):
        run_job(job_text(plan.graph.jobs[output]))
    (expected,) = api.translate(api.load_system(models["tm"], method=method), [list(DRAFTS)])
    assert Path("results/e/t/translations/mine/test.txt").read_text().splitlines() == expected * 2
    page = html.fromstring(report_text(plan))
    assert page.xpath("//h2/@id")[:2] == ["tables", "changes"]
    assert page.xpath("//div[@class='card']//dd/ins/text()") == [expected[1].split()[0]] * 2
    assert "masked LM" in page.xpath("//div[@class='card']//td/text()")


@pytest.mark.parametrize(
    ("preset", "task", "system"), [("en-de", "t5", "base_revised"), ("en-fr", "french", "french_base_revised")]
)
def test_the_experiment_measures_what_the_preset_runs(preset, task, system):
    config = load_config(shipped("pretrained"))
    record, models = config.own_systems[system], config.task_settings[task].models
    method = record.method.model_dump(exclude_defaults=True)
    method |= {"kind": "revision", "masked_lm": models[method["masked_lm"]].huggingface}
    measured = {"tm": models[record.tm].huggingface, "method": method, "search": {"beam": config.decoding.beam}}
    assert measured == PRESETS[preset] and record.precision == "fp32"


def test_the_target_weights_fits_on_none_of_the_sets_that_are_tested():
    plan = Plan(load_config(shipped("pretrained")))
    assert plan.targets["weights"] == [Path("results/pretrained/t5/scales/refitted")]
    fitted, tested = (
        {job.output.stem for job in plan.graph.ancestors(plan.targets[name]) if job.step == "testset"}
        for name in ("weights", "context")
    )
    assert len(fitted) == 4 and len(tested) == 6 and not fitted & tested

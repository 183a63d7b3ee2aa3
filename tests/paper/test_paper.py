"""The paper's own config: its plan, and its sources from download to cleaned data."""

import json
from pathlib import Path

import pytest

import miniature
from docfuse.config.validation import load_config
from docfuse.corpus.documents import load_documents
from docfuse.files import read_json
from docfuse.models.native.transformer import Transformer
from docfuse.testsets.passages import load_passages
from docfuse.workflow.plan.estimate import Estimator
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.notes import origins
from docfuse.workflow.steps.corpus import CorpusJob
from docfuse.workflow.steps.decode import DecodeJob
from docfuse.workflow.steps.download import DownloadJob
from docfuse.workflow.steps.train import TrainJob
from support import read_tsv


def plan(**data):
    return Plan(load_config({**miniature.PAPER, "data": miniature.PAPER["data"] | data}))


def cells(plan, table):
    return [cell for row in plan.graph.jobs[plan.targets[table][0]].rows for cell in row]


@pytest.fixture(scope="module")
def whole():
    return plan(**{name: {"path": __file__} for name in miniature.PAPER["data"] if name.startswith("ecommerce")})


@pytest.mark.parametrize(
    ("model", "millions"),
    [("news/tm", 60.5), ("subtitles/tm", 60.5), ("ted/tm", 51.1), ("news/lm", 35.3), ("ecommerce/tm", 93.3)],
)
def test_the_models_have_the_papers_sizes(whole, model, millions):
    job = next(j for p, j in whole.graph.jobs.items() if str(p).endswith(model.replace("/", "/models/")))
    size = whole.graph.jobs[job.vocabulary].settings.size
    network = Transformer(job.recipe.architecture(job.source_language is not None), size)
    counted = sum(parameter.numel() for parameter in network.parameters())
    assert Estimator(whole.graph).parameters(job.output) == counted == pytest.approx(millions * 1e6, abs=5e4)


def test_the_recipes_are_those_of_the_appendix(whole):
    def settings(recipe):
        return recipe.updates, recipe.batch, recipe.dropout, recipe.label_smoothing, recipe.weight_decay > 0

    for name, task in whole.config.task_settings.items():
        low_resource = name in ("news", "ted")
        assert settings(task.recipes.tm) == (
            (100_000, 22_000, 0.3, 0.2, True) if low_resource else (300_000, 22_000, 0.1, 0.1, False)
        )
        assert settings(task.recipes.lm) == (300_000, 90_000, 0.1, 0.1, False)


def test_without_the_private_data_the_rest_is_planned_and_its_cells_say_so():
    public = plan()
    for table in ("table1", "table10"):
        private = {cell.missing for cell in cells(public, table) if cell.task == "ecommerce"}
        assert private - {"not applicable"} == {"data not supplied"}
        assert {cell.missing for cell in cells(public, table) if cell.task == "news"} == {""}
    assert not any("en-de.txt.gz" in str(path) for path in public.targets["fetch"])


def test_every_cell_with_llama_says_why_it_is_missing_and_is_planned_once_its_folder_is_named(whole, real_data):
    tables = ("table5", "table6", "table8")
    assert {cell.missing for table in tables for cell in cells(whole, table)} == {"no access to LLaMA 13B"}
    settings = whole.config.model_dump(mode="json", exclude_unset=True)
    settings["task_settings"]["news"]["models"]["llm"]["huggingface"] = "any/name"
    named = Plan(load_config(settings))
    ours = {(c.row.system, c.testset, c.metric) for table in tables for c in cells(named, table) if c.scores}
    theirs = [
        row for row in read_tsv(real_data.parent / "papers/paper_results.tsv") if f"table{row['table']}" in tables
    ]
    assert ours >= {(r["system"], r["testset"].replace("unspecified", "subtitles_test"), r["metric"]) for r in theirs}


def test_sampling_an_excluded_test_set_changes_no_model():
    settings = json.loads(json.dumps(miniature.PAPER))
    settings["task_settings"]["subtitles"]["testsets"]["pronouns"]["sample"] = 2000
    old, new = plan().graph, Plan(load_config(settings)).graph
    changed = {type(job) for path, job in old.jobs.items() if job.lineage != new.lineage(path)}
    assert DecodeJob in changed and not changed & {CorpusJob, TrainJob}


def test_the_estimate_gives_back_the_papers_times_for_its_own_runs(whole, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    news, cost = Path("results/paper/news"), Estimator(whole.graph).cost
    assert cost(whole.graph.jobs[news / "models/tm"]).gpu_hours == pytest.approx(8 * 7, rel=0.01)
    assert cost(whole.graph.jobs[Path("results/paper/subtitles/models/tm")]).gpu_hours == pytest.approx(
        8 * 21, rel=0.01
    )
    shards = whole.graph.jobs[news / "scales/lm_static"].shards
    assert sum(cost(whole.graph.jobs[path]).gpu_hours for path in shards) == pytest.approx(7187 / 60, rel=0.01)


def test_a_labs_copy_is_read_in_place_and_noted(tmp_path):
    copied = plan(wmt18={**miniature.PAPER["data"]["wmt18"], "path": str(tmp_path)})
    assert not any(job.entry == "wmt18" for job in copied.graph.jobs.values() if isinstance(job, DownloadJob))
    notes = copied.graph.jobs[copied.targets["table1"][0]].notes
    assert "news: read from local copies, which are not verified: wmt18." in notes
    assert any(origin.startswith(f"local copy {tmp_path}, in place of") for *_, origin in origins(copied.config))


@pytest.fixture(scope="module")
def preflight(paper):
    return paper.run("preflight", comet=None)


def test_the_preflight_reads_every_source_and_plans_the_rest(paper, preflight):
    text = (paper.results / "preflight.md").read_text()
    assert text.strip() in preflight
    rows = {tuple(field.strip() for field in line.split("|")[1:-1]) for line in text.splitlines()}
    assert {("news", "parallel", "80", "474"), ("ted", "test", "2", "12"), ("subtitles", "valid", "9", "27")} <= {
        row[:4] for row in rows
    }
    assert any(row[:2] == ("train", "40") for row in rows)
    assert {row[0] for row in rows if len(row) == 4} >= {"text", "fairseq", "decode"}
    assert not (paper.results / "news" / "models").exists()


def test_test_text_is_in_neither_subtitle_corpus(paper, preflight):
    sets = [load_passages(paper.results / f"subtitles/testsets/{name}.jsonl") for name in ("valid", "test", "pronouns")]
    assert [passage.reference[-1] for passage in sets[1]] == [f"Film {n}." for n in (310, 40, 189, 1085, 644)]
    assert all(len(item.reference_context) == 2 for item in sets[2])
    held = {line for passages in sets for passage in passages for line in passage.reference}
    held = {line for line in held if line.startswith("Film") or len(line.split()) > 3} | {"Anders gesagt."}
    for name in ("parallel", "mono"):
        corpus = paper.results / f"scratch/subtitles/corpora/{name}.tsv"
        assert not held & {segment[-1] for document in load_documents(corpus) for segment in document}
        repairs = read_json(corpus.with_name(f"{name}.tsv.json"))["repairs"]
        assert repairs["sentences removed as test text"] and repairs["sentences removed with a test film"]


def test_the_login_reaches_no_file(paper, preflight):
    assert any(path.startswith("/newscrawl") for path, _ in paper.server.requests)
    files = [path for path in paper.folder.rglob("*") if path.is_file() and not path.is_symlink()]
    password = miniature.LOGIN["NEWSCRAWL_PASSWORD"]
    assert password not in preflight and not [path for path in files if password.encode() in path.read_bytes()]

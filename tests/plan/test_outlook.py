"""`docfuse plan`, and the sizes that it expects before any data has been read."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from docfuse.config.validation import load_config
from docfuse.workflow.plan import sizes
from docfuse.workflow.plan.estimate import Estimator
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.steps import job_text, run_job
from support import ROOT, shipped, user_environment

DEMO = ROOT / "configs/demo.yaml"
COLUMNS = ("done", "to_train", "hours", "results", "scratch", "downloads")
DATA_STEPS = ("download", "generate", "testset", "ablation", "corpus")


@pytest.fixture(autouse=True)
def offline_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("it used the network"))
    for name in ("DOCFUSE_MIRROR", "DOCFUSE_SITE", "NEWSCRAWL_USER", "NEWSCRAWL_PASSWORD"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))


def row(screen, name):
    (line,) = re.findall(rf"^{name} +(\d.*)", screen, re.MULTILINE)
    return dict(zip(COLUMNS, re.split(r"  +", line), strict=True))


def words(screen):
    return " ".join(screen.split())


def saved(config):
    Path("mine.yaml").write_text(yaml.safe_dump(config))
    return "--configfile", "mine.yaml"


def with_mono(file):
    config = shipped("demo")
    config["task_settings"]["demo"] |= {"mono": [{"files": {"target": file}}], "back_translation": {}}
    return config | {"systems": ["baseline", "lm_on_the_fly", "bt"]}


def prepare_data(plan, targets):
    """Run the jobs that fetch and read the targets' data."""
    needed = {job.output for job in plan.graph.ancestors(path for name in targets for path in plan.targets[name])}
    for job in (plan.graph.jobs[output] for output in plan.graph.outputs if output in needed):
        if job.step in DATA_STEPS:
            run_job(job_text(job))


def test_the_papers_plan_is_one_screen_needs_no_torch_and_gives_a_command_that_costs_what_it_says(docfuse):
    command = [sys.executable, "-X", "importtime", "-m", "docfuse", "plan"]
    result = subprocess.run(command, env=user_environment(), capture_output=True, text=True, check=True)
    screen = result.stdout
    assert len(screen.splitlines()) <= 36 and not re.search(r"\| +torch$", result.stderr, re.MULTILINE)
    assert not os.listdir()  # noqa: PTH208
    data = yaml.safe_load((ROOT / "config.yaml").read_text())["data"]
    assert row(screen, "total")["downloads"] == f"{sum(entry.get('size', 0) for entry in data.values()) / 1e9:.1f} GB+"
    assert [row(screen, task)["to_train"] for task in ("news", "subtitles", "ted", "total")] == ["13", "10", "10", "33"]
    for part in ("newscrawl_2011", "in ~/.netrc (not set), for 4", "of ecommerce (data not supplied)", "V100 hours"):
        assert part in words(screen)
    arguments = shlex.split(re.findall(r"docfuse run (.*)", screen)[0])
    assert arguments[0] == "table1" and arguments[-2:] == ["tasks=[ted]", "systems=[baseline,lm_on_the_fly]"]
    subset = docfuse("plan", *arguments)[1]
    assert row(subset, "total") == row(screen, "subset") and "ted: ilm, lm, tm" in subset and "Subset" not in subset


def test_a_model_of_the_paper_costs_the_papers_hours(docfuse):
    """Appendix A.1: the News baseline took 7 hours on 8 GPUs."""
    screen = docfuse("plan", "results/paper/news/models/tm", "--config", "tasks=[news]", "systems=[baseline]")[1]
    assert row(screen, "total")["hours"] == "56" and "news_commentary (39 MB)" in screen
    assert "Logins none To train news: tm" in words(screen)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "part"), [("chat", "chat: backward, ilm"), ("pretrained", "t5-base (892 MB)")])
def test_every_shipped_config_has_a_whole_estimate(docfuse, name, part):
    screen = docfuse("plan", "--configfile", ROOT / f"configs/{name}.yaml")[1]
    assert float(row(screen, "total")["hours"]) > 0 and part in words(screen)


def test_a_login_counts_as_set_from_either_place_and_is_never_shown(docfuse, monkeypatch):
    config = saved(with_mono({"url": "http://127.0.0.1/mono.gz", "login": "LAB"}))
    monkeypatch.setenv("LAB_USER", "reader")
    assert "LAB_USER and LAB_PASSWORD, or 127.0.0.1 in ~/.netrc (not set)" in docfuse("plan", "planted", *config)[1]
    Path("netrc").write_text("machine 127.0.0.1 login reader password sesame\n")
    screens = [docfuse("plan", "planted", *config)[1]]
    Path("netrc").unlink()
    monkeypatch.setenv("LAB_PASSWORD", "sesame")
    screens.append(docfuse("plan", "planted", *config)[1])
    assert all("(set)" in screen and "sesame" not in screen for screen in screens)


def test_what_depends_on_a_file_of_unknown_size_is_marked(docfuse):
    download = {"url": "http://127.0.0.1/mono.gz"}
    screen = docfuse("plan", "table1", *saved(with_mono(download)))[1]
    assert row(screen, "total")["downloads"] == "unknown" and row(screen, "total")["hours"].endswith("+")
    assert "The jobs that read mono.gz cannot be estimated" in words(screen)
    screen = docfuse("plan", "table1", *saved(with_mono(download | {"size": 10**9})))[1]
    assert row(screen, "total")["downloads"] == "1.0 GB" and "+" not in row(screen, "total")["hours"]


def test_a_large_file_is_judged_by_its_bytes_and_not_read(monkeypatch):
    sentence = " ".join(["Wörter"] * 16) + ".\n"
    Path("mono.de").write_text((sentence * 20 + "\n") * 5000)
    monkeypatch.setattr(sizes, "read_named", None)
    estimator = Estimator(Plan(load_config(with_mono("mono.de"))).graph)
    found = estimator.sizes.corpus(Path("results/demo/scratch/demo/corpora/mono.tsv"))
    assert found == pytest.approx((100_000, Path("mono.de").stat().st_size), rel=0.1)


def assert_that_the_estimate_stands_once_the_data_is_read(config, targets, tolerance):
    def costs():
        estimator = Estimator(plan.graph)
        left = estimator.left(path for name in targets for path in plan.targets[name])
        return {job.output: estimator.cost(job) for job in left if job.step not in DATA_STEPS}

    plan = Plan(load_config(config))
    expected = costs()
    prepare_data(plan, targets)
    for output, measured in costs().items():
        assert expected[output].gpu_hours == pytest.approx(measured.gpu_hours, rel=tolerance), output
        assert expected[output][1:3] == pytest.approx(measured[1:3], rel=0.3), output


def test_the_estimate_for_generated_data_stands_once_it_is_read():
    config = shipped("demo") | {"systems": ["baseline", "lm_static", "bt", "doc_repair"], "ablation": {"items": 100}}
    assert_that_the_estimate_stands_once_the_data_is_read(config, ["table1", "table2", "context_ablation"], 0.1)


@pytest.mark.parametrize(("name", "targets"), [("chat", ["table1", "table2"]), ("pretrained", ["context_french"])])
def test_the_estimate_for_known_downloads_stands_once_they_are_read(real_data, monkeypatch, name, targets):
    monkeypatch.setenv("DOCFUSE_MIRROR", str(real_data))
    assert_that_the_estimate_stands_once_the_data_is_read(shipped(name), targets, 0.1)


@pytest.mark.parametrize("model", [[], ["--tm", "someone/a-model"]])
def test_a_config_from_init_is_planned_from_its_files(docfuse, planted, model):
    files = (planted / "parallel.en", planted / "parallel.de", "--mono", planted / "mono.de")
    docfuse("init", *files, "--languages", "en", "de", *model, "--output", "mine.yaml")
    status, screen, _ = docfuse("plan", "--configfile", "mine.yaml")
    assert not status and re.search(r"test sets: \d counted\.", words(screen)) and "Subset" not in screen
    assert ("size unknown: someone/a-model" in screen) == bool(model)
    assert f"en_de: ilm, lm{'' if model else ', tm'}\n" in screen
    if not model:
        config = yaml.safe_load(Path("mine.yaml").read_text())
        assert_that_the_estimate_stands_once_the_data_is_read(config, ["table1"], 0.1)


def test_finished_work_counts_as_done_also_from_another_folder_until_its_settings_change(docfuse, tmp_path):
    Path("site.yaml").write_text(yaml.safe_dump({"storage": {"results": str(tmp_path / "results")}}))
    arguments = ("plan", "table10", "--configfile", DEMO)
    assert row(docfuse(*arguments)[1], "total")["done"] == "0 of 10"
    prepare_data(Plan(load_config(shipped("demo"))), ["table10"])
    assert row(docfuse(*arguments)[1], "total")["done"] == "3 of 10"  # the generated files and the two corpora
    assert row(docfuse(*arguments, "--config", "task_settings={demo: {held_out: 6}}")[1], "total")["done"] == "2 of 10"
    Path("elsewhere").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("elsewhere")
        patch.setenv("DOCFUSE_SITE", "../site.yaml")
        assert row(docfuse(*arguments)[1], "total")["done"] == "3 of 10"


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        (["tabel1", "--configfile", DEMO], b"", "unknown target 'tabel1'; did you mean 'table1'?"),
        (["results/demo/demo/models/tn", "--configfile", DEMO], b"", "did you mean 'results/demo/demo/models/tm'?"),
        (["--configfile", DEMO, "table1"], b"", "no config file table1; if that is a target, name it before"),
        (["--config", "tasks=[news]", "table1"], b"", "--config takes KEY=VALUE"),
        (["--config", "tasks=[nwes]"], b"", "did you mean 'news'?"),
        (["--configfile", "bad.yaml"], b"experiment: a\ntasks: [\n", "line 3"),
        (["--configfile", "bad.yaml"], b"experiment: a\nexperiment: b\n", "bad.yaml: 'experiment' is set on line 1"),
        (["--configfile", "bad.yaml"], b"", "bad.yaml: "),
        (["--configfile", "bad.yaml"], b"# \xe4\n", "bad.yaml is not UTF-8"),
        (["--configfile", "bad.yaml"], b"tasks: [news]\n", "`experiment` is missing"),
    ],
)
def test_a_wrong_target_or_config_gets_one_message(docfuse, arguments, text, message):
    Path("bad.yaml").write_bytes(text)
    status, screen, errors = docfuse("plan", *arguments)
    assert (status, screen, errors.count("\n")) == (1, "", 1) and message in errors


def test_training_on_a_mix_is_estimated_without_the_copies_if_they_do_not_count():
    def hours(count_copies):
        config = shipped("demo")
        config["task_settings"]["demo"]["back_translation"] = {"count_copies": count_copies}
        estimator = Estimator(graph := Plan(load_config(config)).graph)
        job = next(job for job in graph.jobs.values() if job.step == "train" and job.recipe_is_for)
        corpora = (Path(f"results/demo/scratch/demo/corpora/{name}.tsv") for name in ("parallel", "mono"))
        return estimator.cost(job).gpu_hours, *(estimator.sizes.corpus(path)[0] for path in corpora)

    (with_copies, parallel, mono), (without, _, _) = hours(True), hours(False)
    assert parallel != mono and without / with_copies == pytest.approx((parallel + mono) / (2 * max(parallel, mono)))


def test_init_sizes_the_vocabulary_by_estimated_words_for_a_language_without_spaces(docfuse):
    def size(language, sentence):
        for name, text in (("a.en", "We bought a new car there."), ("a.other", sentence)):
            Path(name).write_text(f"{text}\n\n" * 200)
        config = yaml.safe_load(docfuse("init", "a.en", "a.other", "--languages", "en", language)[1])
        return config["task_settings"][f"en_{language}"]["vocabulary"]["size"]

    assert size("zh", "我们昨天在城里买了一辆新车子来开") == pytest.approx(size("de", "d f j k l m p q s v"), abs=10)


def test_the_subset_gives_no_warning_of_the_rows_that_it_leaves_out(docfuse, caplog):
    _, screen, errors = docfuse("plan", "--configfile", DEMO)
    assert "systems=[baseline,lm_on_the_fly]" in screen and not errors and not caplog.text

"""What the target `architectures` plans, and the settings of a second step."""

import pytest

from docfuse.config.validation import load_config
from docfuse.errors import UserError
from docfuse.models.contextual import DESIGNS
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.steps.train import TrainJob
from support import shipped


def plan(recipes=None, **task):
    config = shipped("demo")
    config["task_settings"]["demo"].update(task)
    config["task_settings"]["demo"]["recipes"].update(recipes or {})
    return Plan(load_config(config))


def trainings(plan, paths, task="demo"):
    jobs = (job for job in plan.graph.ancestors(paths) if isinstance(job, TrainJob))
    return {job.output.name: job for job in jobs if job.output.parts[-3] == task}


def test_each_architecture_goes_on_from_the_baseline_on_the_same_data():
    own = plan()
    jobs = trainings(own, own.targets["architectures"])
    built = {name: jobs[f"tm_{name}"] for name in DESIGNS}
    assert {job.start for job in built.values()} == {jobs["tm"].output}
    assert len({job.data for job in built.values()}) == 1 and "backward" not in jobs
    assert [name for name, job in built.items() if not job.frozen] == ["flat"]
    assert {name for name, job in built.items() if job.context == 6} == {
        *("continuous_cache", "topic_cache", "selected_context")
    }
    assert "tm_selected_context" in trainings(own, own.targets["architectures"], "cohesion")


def test_the_default_demo_trains_none_of_them():
    own = plan()
    report = [path for name in own.reported for path in own.targets[name]]
    assert not any(job.start for job in trainings(own, report).values()) and not trainings(own, report, "cohesion")
    assert not any("cohesion" in job.output.parts for job in own.graph.ancestors(own.targets["preflight"]))


@pytest.mark.parametrize(
    "task", [{"parallel_has_documents": False}, {"architectures": {"documents": "back-translated"}}]
)
def test_they_can_learn_from_back_translated_documents(task):
    own = plan(**task)
    han = trainings(own, own.targets["architectures"])["tm_han"]
    assert "backward" in trainings(own, [han.output])
    control = trainings(own, own.targets["architectures"])["tm_longer"]
    assert own.graph.jobs[control.data].sentences == own.graph.jobs[han.data].documents
    assert (control.recipe, control.recipe_is_for) == (han.recipe, han.recipe_is_for)
    table = own.graph.jobs[own.targets["architectures"][0]]
    assert {(row[0].row.parallel, row[0].row.mono) for row in table.rows if row[0].row.id == "han"} == {("sent", "doc")}
    assert any("on back-translated documents" in note for note in table.notes)


def test_a_warm_start_is_for_every_tm_that_reads_context():
    own = plan({"document_tm": {"warm_start": True}})
    jobs = trainings(own, [*own.targets["table1"], *own.targets["rivals"]])
    assert {name for name, job in jobs.items() if job.start} == {"tm_doc", "tm_bt", "tm_doc_bt", "doc_repair"}


@pytest.mark.parametrize(
    ("recipes", "message"),
    [
        ({"document_tm": {"warm_start": True, "layers": 2}}, "has its shape; remove `layers`"),
        ({"architectures": {"width": 32}}, "has its shape; remove `width`"),
        ({"ilm": {"warm_start": True}}, "remove it from `ilm`"),
        ({"architectures": {"warm_start": False}}, "remove it from `architectures`"),
    ],
)
def test_a_warm_start_that_cannot_work_is_refused(recipes, message):
    with pytest.raises(UserError, match=message):
        plan(recipes)


def test_they_are_not_applicable_to_a_tm_that_reads_context(models):
    for name, applies in (("tm", True), ("tm_doc", False)):
        own = plan(models={"tm": str(models[name])})
        assert ("tm_han" in trainings(own, own.targets["architectures"])) == applies


def test_the_caches_are_not_trained_again_for_another_context():
    old, new = (trainings(own, own.targets["architectures"]) for own in (plan(), plan(context=3)))
    kept = {name for name in DESIGNS if old[f"tm_{name}"].lineage == new[f"tm_{name}"].lineage}
    assert kept == {"continuous_cache", "topic_cache", "noise_encoder"}


def test_a_window_may_have_the_name_of_an_architectures_model():
    own = plan(windows={"tm_flat": {"source": 1, "target": 0}})
    assert trainings(own, own.targets["architectures"])["tm_flat"].parts is None


def test_a_table_is_built_only_with_one_that_exists():
    config = shipped("demo")
    config["own_tables"]["architectures_cohesion"]["built_with"] = "architecture"
    with pytest.raises(UserError, match="did you mean 'architectures'"):
        load_config(config)
    config = shipped("demo")
    config["own_tables"]["planted"]["built_with"] = "architectures_cohesion"
    with pytest.raises(UserError, match="that table is built with 'architectures'"):
        load_config(config)


def test_the_demo_works_without_its_second_task(caplog):
    config = shipped("demo")
    del config["task_settings"]["cohesion"]
    assert "architectures_cohesion" not in Plan(load_config(config)).targets
    assert "own_tables.architectures_cohesion is left out: no task 'cohesion'" in caplog.text

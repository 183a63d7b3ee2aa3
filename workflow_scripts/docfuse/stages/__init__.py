"""One module for each step of the workflow. Its `run` takes that step's job (see `experiment.jobs`)."""

import json
from importlib import import_module
from typing import get_type_hints


def run_job(text: str) -> None:
    """Run a job given as JSON. Only its own stage is imported, since each environment holds only its needs."""
    run = import_module(f"{__name__}.{json.loads(text)['stage']}").run
    run(get_type_hints(run)["job"].model_validate_json(text))

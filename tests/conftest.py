import os
from collections import Counter
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from docfuse.cli.main import main
from docfuse.corpus.planted.generator import Planted, generate
from docfuse.subwords.learning import VocabularySettings, learn_vocabulary
from support import environment_python, random_models, read_corpus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
torch.set_num_threads(1)  # the models are tiny

SLOW_FIXTURES = {"experiment", "fairseq_python", "paper", "checkout", "real_data"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture go to one process, and count as slow."""
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        item.add_marker(pytest.mark.xdist_group("experiment" if "experiment" in item.fixturenames else item.path.stem))


@pytest.fixture(autouse=True)
def conda_only_in_slow_tests(request, monkeypatch):
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr("support.build_environments", lambda *_: pytest.fail("this needs conda; mark it `slow`"))


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("DOCFUSE_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real corpora, in the folder that DOCFUSE_TEST_DATA names")
    return Path(folder)


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    generate(Planted(parallel=300, mono=300, valid=12, test=24, pronouns=60, professions=24), folder)
    return folder


@pytest.fixture(scope="session")
def parallel(planted):
    files = {"source": planted / "parallel.en", "target": planted / "parallel.de"}
    return list(read_corpus("lines", files, "utf-8", Counter()))


@pytest.fixture(scope="session")
def sentences(parallel):
    return [side for document in parallel for segment in document for side in segment]


@pytest.fixture(scope="session")
def vocabulary(sentences):
    return learn_vocabulary(sentences, VocabularySettings(size=700))


@pytest.fixture(scope="session")
def models(tmp_path_factory, vocabulary):
    """Folders of random models: tm, lm, ilm and tm_doc."""
    return random_models(tmp_path_factory.mktemp("models"), vocabulary, ending=5.0)


@pytest.fixture(scope="session")
def fairseq_python():
    return environment_python("fairseq")


@pytest.fixture
def docfuse(capsys):
    """Run the command line in this process: gives its status, output and errors."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run

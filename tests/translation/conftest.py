import pytest

from docfuse import api
from fake import Fake


@pytest.fixture(scope="session")
def system(models):
    return api.load_system(models["tm"], models["lm"], models["ilm"], "0.3,1,0.2")


@pytest.fixture
def fake(monkeypatch, system):
    return Fake(monkeypatch, system)

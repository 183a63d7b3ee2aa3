import pytest
import yaml

import miniature
from server import serving
from support import ROOT, snakemake


class Paper:
    """The paper's config on its miniature sources."""

    def __init__(self, folder, server, overrides):
        self.folder, self.server, self.overrides = folder, server, overrides
        self.results = folder / "results" / "paper"

    def run(self, *arguments, environment=None, **changes):
        (self.folder / "small.yaml").write_text(yaml.safe_dump(self.overrides | changes))
        environment = {**miniature.LOGIN, "HF_ENDPOINT": self.server.url, **(environment or {})}
        configs = ("--configfile", ROOT / "config.yaml", "small.yaml")
        return snakemake(self.folder, *arguments, *configs, environment=environment).stdout


@pytest.fixture(scope="module")
def paper(real_data, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("sources")) as server:
        yield Paper(tmp_path_factory.mktemp("paper"), server, miniature.publish(real_data, server))

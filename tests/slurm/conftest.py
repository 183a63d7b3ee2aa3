import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from cluster import running_cluster, why_not
from support import CONDA_PREFIX, ROOT, user_environment


class Checkout:
    """The workflow's files in a folder of their own, with a site file for the test cluster."""

    def __init__(self, folder, cluster):
        self.folder, self.store, self.home = folder / "checkout", folder / "store", folder / "home"
        self.cluster = cluster
        self.home.mkdir()
        shutil.copytree(ROOT / "slurm", self.folder / "slurm")
        for name in ("Snakefile", "rules", "envs", "profiles", "workflow_scripts"):
            (self.folder / name).symlink_to(ROOT / name)
        profile = (self.folder / "slurm/config.yaml").read_text()
        faster = "slurm-init-seconds-before-status-checks: 1\nseconds-between-status-checks: 1\n"
        (self.folder / "slurm/config.yaml").write_text(profile + faster)
        storage = {name: str(self.store / name) for name in ("results", "scratch", "downloads", "cache")}
        self.site = {
            "cluster": {"cpu_partition": "plain", "gpu_partition": "fast", "cuda": None},
            "resources": {"gpus": 2, "threads": 1, "memory_mb": 3000, "minutes": 600},
            "storage": storage | {"environments": str(CONDA_PREFIX)},
        }
        self.write("slurm/site.yaml", self.site)
        path = os.pathsep.join([str(cluster.bin), str(Path(sys.executable).parent), os.environ["PATH"]])
        self.environment = user_environment() | cluster.variables | {"PATH": path, "HOME": str(self.home)}

    def write(self, name, settings):
        (self.folder / name).write_text(yaml.safe_dump(settings))

    @contextmanager
    def start(self, *arguments):
        """Snakemake, and the file that it prints to. One that hangs ignores SIGTERM, so it is killed."""
        log = self.folder / "snakemake.log"
        command = [sys.executable, "-m", "snakemake", *arguments, "--profile", "slurm"]
        with log.open("w") as stream:
            process = subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=stream, stderr=stream)
        try:
            yield process, log
        finally:
            process.kill()
            process.wait()
            print(log.read_text()[-4000:])

    def run(self, *arguments):
        with self.start(*arguments) as (process, log):
            return process.wait(timeout=600), log.read_text()


@pytest.fixture(scope="module")
def checkout(tmp_path_factory, request):
    """A checkout with a cluster of its own, which has the test module's `SLURM_SETTINGS`."""
    if reason := why_not():
        pytest.skip(reason)
    with running_cluster(tmp_path_factory.mktemp("slurm"), request.module.SLURM_SETTINGS) as cluster:
        yield Checkout(tmp_path_factory.mktemp("site"), cluster)

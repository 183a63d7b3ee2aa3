"""A real SLURM of one node with two pretend GPUs, in a network namespace that has only loopback."""

import os
import shlex
import shutil
import stat
import subprocess
import time
from contextlib import ExitStack, contextmanager

PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch", "unshare", "nsenter", "ip")
CLIENTS = ("sbatch", "srun", "squeue", "scancel", "scontrol", "sinfo", "sacct", "sacctmgr", "sshare")
SETTINGS = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
KillWait=5
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=256000 Gres=gpu:a100-80gb:2
PartitionName=other Nodes=localhost Default=YES
PartitionName=plain Nodes=localhost
PartitionName=fast Nodes=localhost
"""


def why_not():
    """The reason that no cluster can be started here, if there is one."""
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        return f"needs SLURM and iproute2, as .ci/run installs them; missing: {', '.join(missing)}"
    if os.geteuid() or subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        return "needs root and a network namespace, to start a SLURM of its own"
    return None


def wait_for(condition, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return found


def fields(line):
    """A line of `scontrol --oneliner`."""
    return dict(word.split("=", 1) for word in line.split() if "=" in word)


class Cluster:
    def __init__(self, folder):
        self.bin = folder / "bin"
        self.variables = {"SLURM_CONF": str(folder / "slurm.conf")}

    def run(self, program, *arguments, **options):
        command, options = [self.bin / program, *map(str, arguments)], {"env": os.environ | self.variables} | options
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, **options).stdout.strip()

    def jobs(self, rule=""):
        """What scontrol knows of each job of a rule, oldest first."""
        lines = self.run("scontrol", "--oneliner", "show", "jobs").splitlines()
        chosen = [
            job for job in map(fields, lines) if job and job.get("Comment", "").startswith(rule and f"rule_{rule}_")
        ]
        return sorted(chosen, key=lambda job: int(job["JobId"]))


def _configure(folder, settings):
    for name in ("bin", "state", "spool"):
        (folder / name).mkdir()
    for number in range(2):
        os.mknod(folder / f"gpu{number}", stat.S_IFCHR | 0o666, os.makedev(1, 3))
    (folder / "slurm.conf").write_text(SETTINGS.format(folder=folder) + settings)
    (folder / "gres.conf").write_text(f"Name=gpu Type=a100-80gb File={folder}/gpu[0-1]\n")
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)


@contextmanager
def _daemon(command, log):
    with log.open("w") as stream, subprocess.Popen(command, stdout=stream, stderr=stream) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def running_cluster(folder, settings):
    """Its commands, in `cluster.bin`, enter the namespace. As at many sites, they work only with SLURM_CONF set."""
    _configure(folder, settings)
    cluster = Cluster(folder)
    with ExitStack() as stack:
        # Without a second address, name look-ups fail.
        network = f"ip link set lo up && ip address add 127.0.0.2/8 dev lo && touch {folder}/up && exec sleep infinity"
        holder = stack.enter_context(_daemon(["unshare", "--net", "sh", "-c", network], folder / "network.log"))
        wait_for((folder / "up").exists, "the namespace", 20)
        enter = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
        inside = [*enter, "env", f"SLURM_CONF={folder}/slurm.conf"]
        for name in CLIENTS:
            (cluster.bin / name).write_text(f'#!/bin/sh\nexec {shlex.join([*enter, shutil.which(name)])} "$@"\n')
            (cluster.bin / name).chmod(0o755)
        munge = [
            f"--{name}={folder}/munge.{name.split('-')[0]}" for name in ("socket", "key-file", "pid-file", "seed-file")
        ]
        stack.enter_context(_daemon([*inside, "munged", "--foreground", "--force", *munge], folder / "munge.log"))
        wait_for((folder / "munge.socket").exists, "munged", 20)
        stack.enter_context(_daemon([*inside, "slurmctld", "-D"], folder / "slurmctld.log"))
        stack.enter_context(_daemon([*inside, "slurmd", "-D", "-N", "localhost"], folder / "slurmd.log"))
        wait_for(lambda: cluster.run("sinfo", "--noheader", "--format=%T") == "idle", "the node", 60)
        try:
            yield cluster
        finally:
            cluster.run("scancel", "--user=root")
            wait_for(lambda: not cluster.run("squeue", "--noheader"), "the last jobs", 60)

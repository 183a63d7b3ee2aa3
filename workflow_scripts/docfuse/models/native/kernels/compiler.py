"""Compiling the C kernels for this processor, once, and calling them."""

import ctypes
import hashlib
import logging
import os
import platform
import shlex
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from docfuse.files import atomic, cache_folder, checksum, fingerprint

logger = logging.getLogger(__name__)

SOURCES = sorted(Path(__file__).parent.glob("*.c"))
_FLAGS = ["-O3", "-march=native", "-ffp-contract=fast", "-fno-math-errno", "-fopenmp", "-shared", "-fPIC"]


class Kernels:
    """The compiled C library."""

    def __init__(self, path: Path) -> None:
        self._library = ctypes.CDLL(str(path))
        self.lanes: int = self._library.lanes()
        """How many fp32 values one of the processor's vectors holds."""
        self.pairs_pay = bool(self._library.pairs_pay())
        """True if the products of pairs.h are the faster ones on this processor."""

    def call(self, name: str, *arguments: int | Tensor | None) -> int:
        """Call a kernel. Each takes the number of threads first, then 64-bit integers and pointers to tensors."""
        words = [a.data_ptr() if isinstance(a, Tensor) else a or 0 for a in arguments]
        function = getattr(self._library, name)
        if function.argtypes is None:
            function.argtypes = [ctypes.c_int64] * (1 + len(words))
        return function(torch.get_num_threads(), *words)


def kernels_for(device: torch.device) -> Kernels | None:
    """Return the C kernels, or None on a GPU, without a C compiler, or with DOCFUSE_KERNELS=0."""
    if device.type != "cpu" or os.environ.get("DOCFUSE_KERNELS") == "0":
        return None
    return _load(os.environ.get("CC") or "cc", os.environ.get("DOCFUSE_CFLAGS", ""))


@cache
def _load(compiler: str, flags: str) -> Kernels | None:
    """Load the kernels from the user's cache folder, compiling them if needed. On failure, warn and return None."""
    command = [*shlex.split(compiler), *_FLAGS, *shlex.split(flags)]
    sources = checksum("sha256", *SOURCES, *Path(__file__).parent.glob("*.h"))
    try:
        try:
            key = fingerprint([command, sources, _machine()])
            return _build(command, cache_folder() / f"kernels-{key}.so")
        except (OSError, RuntimeError):  # no home, or one that is read-only or full
            with tempfile.TemporaryDirectory() as temporary:
                return _build(command, Path(temporary, "kernels.so"))
    except (OSError, subprocess.CalledProcessError) as error:
        lines = str(getattr(error, "stderr", None) or error).strip().splitlines()
        reason = next((line for line in lines if "error" in line), lines[0])
        logger.warning("decoding is slower without a C compiler that has OpenMP; install gcc, or set CC (%s)", reason)
        return None


def _build(command: list[str], path: Path) -> Kernels:
    if not _is_whole(path):
        source = "".join(f'#include "{file.name}"\n' for file in SOURCES)
        with atomic(path) as draft:
            arguments = ["-I", str(SOURCES[0].parent), "-x", "c", "-", "-o", str(draft), "-lm"]
            subprocess.run([*command, *arguments], input=source, text=True, capture_output=True, check=True)
            library = draft.read_bytes()
            draft.write_bytes(library + hashlib.sha256(library).digest())  # the loader ignores what follows a library
    return Kernels(path)


def _is_whole(path: Path) -> bool:
    """True if the library ends in its own checksum. Loading one that is cut off would kill the process."""
    content = path.read_bytes() if path.exists() else b""
    return hashlib.sha256(content[:-32]).digest() == content[-32:]


def _machine() -> list[str]:
    """Describe the processor, for the compiled file's name: a cluster's nodes share a home folder but may differ."""
    with Path("/proc/cpuinfo").open() as lines:
        features = next((line for line in lines if line.startswith(("flags", "Features"))), "")
    return [platform.machine(), platform.release(), features]

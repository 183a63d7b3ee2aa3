"""Reading the site's settings, and placing the workflow's files as they say."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from docfuse.config.site import Storage
from docfuse.errors import UserError, unknown
from docfuse.workflow.layout import Layout

SITE_FILE = Path("slurm", "site.yaml")
_SECTIONS = ("cluster", "resources", "storage")
_CACHES = {
    "CONDA_PKGS_DIRS": "conda",
    "PIP_CACHE_DIR": "pip",
    "XDG_CACHE_HOME": "other",
    "CUDA_CACHE_PATH": "cuda",
    "HF_XET_CACHE": "xet",
}


def with_site(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The config, laid over the file that DOCFUSE_SITE names or the working directory's `slurm/site.yaml`."""
    named = os.environ.get("DOCFUSE_SITE")
    if not named and not SITE_FILE.exists():
        return dict(settings)
    path = Path(named or SITE_FILE)
    try:
        site = yaml.safe_load(path.read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"cannot read the site's settings in {path}: {error}") from error
    if not isinstance(site, dict) or not all(isinstance(section, dict | None) for section in site.values()):
        raise UserError(f"{path} must hold the sections {', '.join(_SECTIONS)}, each with keys and values")
    merged = dict(settings)
    for name, section in site.items():
        if name not in _SECTIONS:
            raise UserError(f"{path}: {unknown('section', str(name), _SECTIONS)}")
        if isinstance(given := settings.get(name, {}), dict):
            merged[name] = {**(section or {}), **given}
    return merged


def check_keys_are_unique(path: Path) -> None:
    """Of two equal keys, YAML keeps the later without a word."""

    class Loader(yaml.SafeLoader):
        def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
            node, lines = super().compose_mapping_node(anchor), dict[str, int]()
            for key, _ in node.value:
                name, line = str(key.value), key.start_mark.line + 1
                if name in lines and name != "<<":
                    raise UserError(f"{path}: '{name}' is set on line {lines[name]} and again on line {line}; keep one")
                lines[name] = line
            return node

    with suppress(OSError, yaml.YAMLError):  # Snakemake has read it in some other way, as JSON with tabs
        yaml.compose(path.read_bytes(), Loader)


def place(storage: Storage, layout: Layout) -> None:
    """Make the links of the layout, and the folders that they lead to, which a purge may have taken."""
    experiment = Path(layout.root).name
    _link(Path(layout.root), storage.results and storage.results / experiment, "results")
    _link(Path(layout.scratch), storage.scratch and storage.scratch / f"{experiment}.scratch", "scratch")
    _link(Path(layout.downloads), storage.downloads, "downloads")
    if storage.cache:
        # Hugging Face keeps the user's login in its cache folder, which is about to move.
        caches = os.environ.get("XDG_CACHE_HOME", "~/.cache")
        os.environ.setdefault("HF_TOKEN_PATH", f"{os.environ.get('HF_HOME', f'{caches}/huggingface')}/token")
        os.environ.update({name: str(storage.cache / folder) for name, folder in _CACHES.items()})


def _link(link: Path, target: Path | None, key: str) -> None:
    try:
        if target and link.resolve() != target.resolve():
            if not link.is_symlink() and link.exists():
                if any(link.iterdir()):
                    raise UserError(f"storage.{key} is set, but {link} already has files; move that folder to {target}")
                link.rmdir()
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(target)
        if link.is_symlink():
            link.resolve().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = f"cannot make {error.filename} ({error.strerror})"
        raise UserError(f"storage.{key}: {problem}; name another folder") from error

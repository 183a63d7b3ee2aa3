"""Context-aware machine translation from monolingual documents (Petrick et al., 2023)."""

from pathlib import Path

__version__ = "0.1.0"

_PACKAGE = Path(__file__).resolve().parent
_PACKAGED = _PACKAGE / "workflow" / "files"
SNAKEFILE = (_PACKAGED if _PACKAGED.is_dir() else _PACKAGE.parents[1]) / "Snakefile"
"""Inside an installed wheel, or at the top of a checkout."""

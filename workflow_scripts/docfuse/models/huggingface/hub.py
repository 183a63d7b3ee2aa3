"""Finding a Hugging Face model's files, and reading its settings, tokenizer and weights with transformers."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import constants

from docfuse.errors import UserError
from docfuse.subwords.foreign import foreign_table, foreign_vocabulary
from docfuse.subwords.vocabulary import Foreign, Vocabulary

CACHE = constants.HF_HUB_CACHE
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_SETTINGS = ["*.json", "*.model", "*.spm", "*.txt"]
_TOKENIZERS = ("tokenizer.json", "*.model", "*.spm", "vocab.*")
# A piece that holds a line break, also in the spellings of byte-level BPE and of byte fallback.
_LINE_BREAK = re.compile("[\n\rĊč]|^<0x0[AD]>$")


def library() -> Any:
    """Import transformers, which takes seconds, and keep it quiet."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def files_of(location: Path, progress: bool = False) -> Path:
    """Return the folder with the model's files. A name on the hub is downloaded, unless that has been done.

    Weights in torch's format are fetched only where there are no safetensors, as for older models.
    """
    if location.exists():
        return location
    if folder := _downloaded(str(location)):
        return folder
    from huggingface_hub import snapshot_download, utils

    try:
        utils.disable_progress_bars()
        # The weights come last, so that a folder which has them has everything.
        snapshot_download(str(location), allow_patterns=_SETTINGS, ignore_patterns="*/*")
        if progress:
            utils.enable_progress_bars()
        for weights in _WEIGHTS:
            folder = Path(snapshot_download(str(location), allow_patterns=[*_SETTINGS, weights], ignore_patterns="*/*"))
            if any(folder.glob(weights)):
                break
    except Exception as error:  # the kinds of error depend on which HTTP library the hub's client uses
        raise UserError(
            f"{location} is no folder, and no model that Hugging Face gives us ({type(error).__name__}); check the "
            "name and the network, and for a gated model set HF_TOKEN"
        ) from error
    finally:
        utils.disable_progress_bars()
    assert folder
    return folder


def _downloaded(name: str) -> Path | None:
    """Return the model's folder in the hub's cache, if that has its settings, a tokenizer and all its weights.

    The cache's layout is documented. Reading it here saves importing the hub's client, which is slow.
    """
    repository = Path(constants.HF_HUB_CACHE, "--".join(["models", *name.split("/")]))
    with suppress(OSError, ValueError, KeyError):
        folder = repository / "snapshots" / (repository / "refs" / "main").read_text().strip()
        if (folder / "config.json").exists() and any(any(folder.glob(pattern)) for pattern in _TOKENIZERS):
            for whole in ("model.safetensors", "pytorch_model.bin"):
                index = folder / f"{whole}.index.json"
                parts = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else [whole]
                if (folder / whole).exists() or all((folder / part).exists() for part in parts):
                    return folder
    return None


def is_on_this_machine(name: str) -> bool:
    """True if the name is a folder, or if the model's files have been downloaded."""
    return Path(name).exists() or _downloaded(name) is not None


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Turn any failure to load from `folder` into one message for the user."""
    try:
        yield
    except Exception as error:  # transformers, tokenizers and safetensors raise many kinds
        reason = str(error).strip().partition("\n")[0]
        raise UserError(f"transformers cannot load {folder}, without running code from it: {reason}") from error


def read_settings(folder: Path) -> tuple[Any, Any]:
    """Return the model's config and its tokenizer."""
    with reading(folder):
        kinds = library().AutoConfig, library().AutoTokenizer
        config, tokenizer = (kind.from_pretrained(folder, trust_remote_code=False) for kind in kinds)
    return config, tokenizer


def load_module(kind: str, folder: Path, device: torch.device) -> Any:
    """Load the weights as the class of transformers that `kind` names.

    On a GPU they keep their saved precision, since a large LM would not fit in fp32.
    """
    with reading(folder):
        options = {"dtype": torch.float32 if device.type == "cpu" else "auto", "output_loading_info": True}
        module, found = getattr(library(), kind).from_pretrained(folder, trust_remote_code=False, **options)
    if missing := sorted(found["missing_keys"]):
        raise UserError(f"{folder} lacks weights, such as {missing[0]}; it must be a translation model or a causal LM")
    return module.requires_grad_(False).eval().to(device)


def positions_of(config: Any, usual: int) -> int:
    """Return how many tokens the model can read, or `usual` if its config does not say.

    Our attention has no sliding window, so a model that has one reads no more than fits in it.
    """
    windows = [getattr(config, name, None) for name in ("sliding_window", "window_size")]
    return min([getattr(config, "max_position_embeddings", usual), *filter(None, windows)])


def vocabulary_of(folder: Path, config: Any, tokenizer: Any) -> Vocabulary:
    """Build our vocabulary from the tokenizer. Special tokens and line breaks are barred from translations."""
    tags = getattr(tokenizer, "lang_token_to_id", {})  # M2M100 keeps its language tags outside its vocabulary
    known = {index: piece for piece, index in (tokenizer.get_vocab() | tags).items()}
    size = max(max(known) + 1, config.get_text_config().vocab_size)
    pieces = [known.get(index, f"<unused {index}>") for index in range(size)]
    special = {*tokenizer.all_special_ids, *tags.values()}
    special |= {index for index, token in tokenizer.added_tokens_decoder.items() if token.special}
    barred = [n for n, piece in enumerate(pieces) if n in special or n not in known or _LINE_BREAK.search(piece)]
    end = tokenizer.sep_token_id if tokenizer.eos_token_id is None else tokenizer.eos_token_id  # BERT's is [SEP]
    if end is None or getattr(tokenizer, "separate_vocabs", False):
        raise UserError(f"{folder}: a tokenizer must have an end symbol, and one list of pieces for both languages")
    source = None
    if hasattr(tokenizer, "backend_tokenizer"):
        library, model = "tokenizers", tokenizer.backend_tokenizer.to_str().encode()
    elif hasattr(tokenizer, "spm_target"):
        library, model = "sentencepiece", tokenizer.spm_target.serialized_model_proto()
        source = tokenizer.spm_source.serialized_model_proto()
    elif hasattr(tokenizer, "sp_model"):
        library, model = "sentencepiece", tokenizer.sp_model.serialized_model_proto()
    else:
        raise UserError(f"{folder}: its {type(tokenizer).__name__} has no tokenizer.json and no SentencePiece model")
    ids = {"end": end, "unknown": tokenizer.unk_token_id or 0, "barred": barred}
    return foreign_vocabulary(foreign_table(pieces, Foreign.model_validate({"library": library, **ids})), model, source)

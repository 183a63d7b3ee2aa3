"""A damaged model folder gives one message that names the file, and a damaged kernel library is built again."""

import shutil
import subprocess

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sentencepiece import SentencePieceTrainer

from docfuse.errors import UserError
from docfuse.files import read_json, write_json
from docfuse.models.checksums import CHECKSUMS
from docfuse.models.native.folder import load_model
from docfuse.models.native.kernels import compiler
from docfuse.subwords.vocabulary import Vocabulary, VocabularyTable

places = st.floats(0, 0.999)


@pytest.fixture(scope="module")
def copy(models, tmp_path_factory):
    return lambda: shutil.copytree(models["tm"], tmp_path_factory.mktemp("damaged") / "tm")


@given(st.sampled_from(["weights.safetensors", "subwords.model"]), places)
def test_a_flipped_bit_is_found(copy, name, place):
    content = bytearray((path := copy() / name).read_bytes())
    content[int(place * len(content))] ^= 1
    path.write_bytes(content)
    with pytest.raises(UserError, match=f"{name} is missing or damaged"):
        load_model(path.parent)


@given(st.sampled_from(["weights.safetensors", "subwords.model", "manifest.json"]), places)
def test_a_cut_file_is_found_without_checksums(copy, name, place):
    ((folder := copy()) / CHECKSUMS).unlink()
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: int(place * len(content))])
    with pytest.raises(UserError, match=f"{name}.*copy the folder again"):
        load_model(folder)


@pytest.mark.parametrize(("old", "new"), [('"<0x41>"', '"<0x4!>"'), ('"heads": 2', '"heads": 3')])
def test_a_manifest_that_contradicts_the_model_is_refused(copy, old, new):
    (path := copy() / "manifest.json").write_text(path.read_text().replace(old, new))
    with pytest.raises(UserError, match=r"manifest\.json"):
        load_model(path.parent)


def test_a_subword_model_need_not_list_the_special_symbols(tmp_path):
    options = {"model_type": "word", "use_all_vocab": True, "vocab_size": 5, "minloglevel": 2}
    SentencePieceTrainer.train(sentence_iterator=iter("ab"), model_prefix=tmp_path / "subwords", **options)
    table = VocabularyTable.of(["<s>", "<pad>", "</s>", "<unk>", "<sep>", "<title>", "<upper>", "▁a", "▁b"], "none")
    write_json(tmp_path / "manifest.json", {"vocabulary": table.model_dump()})
    assert Vocabulary.load(tmp_path).encode("b a") == [8, 7]


def test_a_trained_models_architecture_has_only_the_keys_of_format_one(models):
    released = {"width", "heads", "feed_forward", "encoder_layers", "decoder_layers", "pre_norm", "tied", "activation"}
    released |= {"max_positions", "first_position", "output_bias", "mini_self_attention", "sinusoids"}
    assert set(read_json(models["tm"] / "manifest.json")["architecture"]) == released


def test_sha256sum_reads_the_checksums_and_a_folder_without_them_opens(copy, models):
    printed = subprocess.check_output(["sha256sum", "--check", CHECKSUMS], cwd=(folder := copy()), text=True)
    assert printed.splitlines() == ["subwords.model: OK", "weights.safetensors: OK"]
    (folder / CHECKSUMS).unlink()
    torch.testing.assert_close(*(load_model(each).network.state_dict() for each in (folder, models["tm"])))


def test_a_cut_kernel_library_is_built_again(tmp_path):
    command = ["cc", *compiler._FLAGS, "-O0"]
    lanes = compiler._build(command, whole := tmp_path / "whole.so").lanes
    (cut := tmp_path / "cut.so").write_bytes(whole.read_bytes()[:5000])
    assert compiler._build(command, cut).lanes == lanes and cut.stat().st_size == whole.stat().st_size
    assert compiler._build(["false"], cut).lanes == lanes  # a whole one is not compiled again

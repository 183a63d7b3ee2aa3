import pytest
import torch

from docfuse.api import BeamSettings, Request, Translator, UserError, load_system
from docfuse.models.native.kernels import compiler


def translate(models, precision="fp32"):
    translator = Translator(load_system(models["tm"], models["lm"]), BeamSettings(beam=2, precision=precision))
    return list(translator.translate([Request(["Here is my lamp.", "It is old."])]))


def test_without_a_compiler_translations_are_the_same_and_int8_is_refused(models, monkeypatch, caplog, tmp_path):
    expected = translate(models)
    monkeypatch.setenv("CC", str(tmp_path / "absent"))
    assert translate(models) == translate(models, "fastest") == expected
    assert caplog.text.count("install gcc") == 1
    with pytest.raises(UserError, match="int8 needs a CPU and a C compiler"):
        translate(models, "int8")


def test_a_cache_that_cannot_be_used_is_no_obstacle(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("DOCFUSE_CFLAGS", "-O0 -Wall -Wextra -Werror")
    assert compiler.kernels_for(torch.device("cpu"))
    (library,) = (tmp_path / "docfuse").iterdir()
    (other := tmp_path / "other" / "docfuse").mkdir(parents=True)
    (other / library.name).write_bytes(b"damaged")
    monkeypatch.setenv("XDG_CACHE_HOME", str(other.parent))
    assert compiler._load.__wrapped__("cc", "-O0 -Wall -Wextra -Werror")

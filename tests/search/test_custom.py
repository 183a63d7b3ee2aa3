"""What goes wrong in a user's fusion rule is told by its file and line, and the documented shapes hold."""

import pytest

from docfuse import api
from docfuse.models.ensemble import load_ensemble
from docfuse.search.settings import CustomScales, StaticScales
from docfuse.search.system import assemble

RULE = """import torch
from docfuse.api import FusionRule, fuse
{top}
class Mine(FusionRule):
    def __init__(self):
        super().__init__(); {init}
    def forward(self, step):
        {forward}
"""
USES = {
    "search": lambda system: list(api.translate(system, [["It is old."], ["Hello!"]], beam=3)),
    "forced": lambda system: api.score(system, "It is old.", ["Sie ist alt.", "Er ist sehr alt."]),
}


@pytest.fixture
def system_of(models, tmp_path):
    def build(forward="return step.tm.log_probs", init="", top="", **parameters):
        (file := tmp_path / "mine.py").write_text(RULE.format(top=top, init=init, forward=forward))
        scales = CustomScales(file=file, name="Mine", parameters=parameters)
        return assemble(load_ensemble(models["tm"], models["lm"]), scales)

    return build


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"forward": "return 1 / 0"}, ", line 8: ZeroDivisionError: division by zero"),
        ({"forward": "return torch.cat([])"}, ", line 8: .*non-empty list"),
        ({"forward": "return helper()", "top": "def helper(): return {}['x']"}, ", line 3: KeyError: 'x'"),
        ({"forward": "return step.ilm.log_probs"}, ", line 8: the fusion rule reads `ilm`"),
        ({"init": "len(5)"}, ", line 6: TypeError"),
        ({"top": "import absent_module"}, ", line 3: ModuleNotFoundError"),
        ({"top": "def ("}, ", line 3: invalid syntax"),
        ({"weight": 1}, ": TypeError.*'weight'.*`parameters` must match"),
        ({"forward": "pass"}, ": Mine.forward returned NoneType"),
        ({"forward": "return step.tm.log_probs.amax(-1)"}, r": Mine.forward returned the shape \[2, \d+\]; .*700\]"),
    ],
)
def test_a_mistake_names_the_users_file_and_line(system_of, use, parts, message):
    with pytest.raises(api.UserError, match=rf"mine\.py{message}"):
        USES[use](system_of(**parts))


def test_a_scale_for_each_hypothesis_has_the_documented_shape(system_of, models):
    mine = system_of("return fuse(step, (1, torch.full((*step.tm.logits.shape[:2], 1), 0.5), 0))")
    static = assemble(load_ensemble(models["tm"], models["lm"]), StaticScales(values=(1, 0.5, 0)))
    assert USES["search"](mine) == USES["search"](static)
    assert USES["forced"](mine) == pytest.approx(USES["forced"](static), abs=1e-3)

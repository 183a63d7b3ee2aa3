from docfuse.api import BeamSettings, Request, Translator, load_system, translate
from docfuse.models.scorer import Prompt
from support import beam_search

SETTINGS = BeamSettings(beam=3, max_length_ratio=1, max_length_extra=3)
DOCUMENT = ["Here is my lamp.", "Hello!", "It is old.", "We had to laugh.", "Where is the hat?"]


def test_repair_rewrites_the_draft_in_groups(models):
    drafter, repairer = Translator(load_system(models["tm"]), SETTINGS), load_system(models["tm_doc"])
    (draft,), vocabulary = drafter.translate([Request(DOCUMENT)]), repairer.models.vocabulary
    groups = [tuple(tuple(vocabulary.encode(line)) for line in part) for part in (draft[:3], draft[3:])]
    found = beam_search(repairer, [Prompt(group, (), len(group)) for group in groups], SETTINGS)
    expected = [vocabulary.decode(ids) for best in found for ids in best.sentences]
    system = load_system(models["tm"], method={"kind": "doc-repair", "model": str(models["tm_doc"])})
    assert list(translate(system, [DOCUMENT], **dict(SETTINGS))) == [expected]

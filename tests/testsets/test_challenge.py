import re
from collections import Counter, defaultdict

import pytest

from docfuse.corpus.planted.generator import FILES, Planted, generate
from docfuse.corpus.planted.scenes import words
from docfuse.errors import UserError
from docfuse.sources.records import EvaluationSource
from docfuse.sources.testsets import read_passages
from docfuse.testsets.passages import shuffle_context
from support import read_corpus


def contrapro(prefix, **grouping):
    names = {"source": "text.en", "target": "text.de", "source_context": "context.en", "target_context": "context.de"}
    files = {role: f"{prefix}.{name}" for role, name in names.items()}
    return read_passages(EvaluationSource(format="contrapro", files={**files, **grouping}), Counter())


def geneval(source, target, flipped):
    files = {"source": source, "target": target, "flipped": flipped}
    return read_passages(EvaluationSource(format="mt-geneval", files=files), Counter())


@pytest.fixture(scope="module")
def pronouns(planted):
    return contrapro(planted / "pronouns", items=planted / "pronouns.json")


def test_a_planted_pronoun_follows_the_one_noun_in_its_context(pronouns):
    gender = {german: pronoun for pronoun, nouns in words().nouns.items() for _, german in nouns}
    for item in pronouns:
        found = [
            (gender[word], distance)
            for distance, sentence in enumerate(reversed(item.reference_context), 1)
            for word in re.findall(r"\w+", sentence)
            if word in gender
        ]
        ((pronoun, distance),) = found
        assert pronoun in item.reference[0].lower().split()
        assert (item.labels["pronoun"], item.labels["distance"]) == (f"it:{pronoun}", str(distance))
        assert len({*item.reference, *item.wrong}) == 3


def test_no_sentence_alone_gives_its_class_away(parallel, pronouns):
    for pairs in ([s for document in parallel for s in document], [s for item in pronouns for s in item.document]):
        translations = defaultdict(Counter)
        for source, target in pairs:
            translations[source][target] += 1
        for source, counts in translations.items():
            assert len(set(counts.values())) == 1
            if re.search(r"\b[Ii]t\b|\byou\b", source):
                assert len(counts) == (2 if "you" in source else 3)


def test_test_text_is_not_in_training_and_the_seed_decides(planted, parallel, pronouns, tmp_path):
    def german(name):
        return [[text for (text,) in d] for d in read_corpus("lines", {"target": planted / name}, "utf-8", Counter())]

    training = "\n\n".join("\n".join(d) for d in german("parallel.de") + german("mono.de"))
    held_out = german("test.de") + german("valid.de") + [item.reference_context + item.reference for item in pronouns]
    assert not any("\n".join(text) in training for text in held_out)
    for seed in (1, 2):
        generate(Planted(seed=seed, parallel=6, mono=6, test=24), tmp_path)
        assert ((tmp_path / "test.de").read_text() == (planted / "test.de").read_text()) == (seed == 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(FILES)


def test_offsets_group_the_export_as_the_json_does(planted, pronouns, tmp_path):
    (groups := tmp_path / "groups").write_text("".join(f"{3 * n}\n" for n in range(len(pronouns))))
    items = contrapro(planted / "pronouns", groups=groups)
    assert [(i.wrong, i.labels["pronoun"]) for i in items] == [(i.wrong, i.labels["pronoun"]) for i in pronouns]
    groups.write_text("0\n3\n999\n")
    with pytest.raises(UserError, match="does not cut"):
        contrapro(planted / "pronouns", groups=groups)


def test_shuffling_moves_every_context_and_nothing_else(pronouns):
    shuffled = shuffle_context(pronouns, seed=1)
    assert [item.document for item in shuffled] == [item.document for item in pronouns]
    assert all(new.source_context is not old.source_context for new, old in zip(shuffled, pronouns, strict=True))
    assert sorted(item.source_context for item in shuffled) == sorted(item.source_context for item in pronouns)


def test_mt_geneval_allows_an_empty_context(tmp_path):
    for name, text in {"s": "<sep> The cook came.\nShe left. <sep> Hi.\n", "t": "a\nb\n", "f": "c\nd\n"}.items():
        (tmp_path / name).write_text(text)
    first, second = geneval(tmp_path / "s", tmp_path / "t", tmp_path / "f")
    assert (first.source_context, first.source, first.wrong) == ([], ["The cook came."], ["c"])
    assert second.source_context == ["She left."]
    with pytest.raises(UserError, match="line 1: expected"):
        geneval(tmp_path / "t", tmp_path / "t", tmp_path / "f")


def test_the_real_contrapro(real_data):
    items = contrapro(real_data / "contrapro" / "contrapro", groups=real_data / "contrapro" / "sentence_groups.txt")
    counts = Counter(item.labels["pronoun"] for item in items)
    assert len(items) == 12000
    assert all(abs(counts[f"it:{pronoun}"] - 4000) < 40 for pronoun in ("er", "sie", "es"))

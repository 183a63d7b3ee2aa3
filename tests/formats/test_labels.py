"""Files that label their languages: each row's direction, regions and scripts, and what CAT tools leave in TMX."""

import csv
import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.errors import UserError
from docfuse.formats import read_named
from docfuse.formats.plumbing import xml
from docfuse.sources.records import Source


def read(path, languages=("en", "de"), repairs=None, role="text"):
    source = Source.model_validate({"files": {role: str(path)}, "format": path.suffix[1:]})
    reading = source.reading(Counter() if repairs is None else repairs, languages)
    return [segment for _, document in read_named(source.format, reading) for segment in document]


def write_table(path, names, rows):
    with path.open("w", newline="") as stream:
        if path.suffix == ".jsonl":
            stream.writelines(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)
        else:
            csv.writer(stream, delimiter="," if path.suffix == ".csv" else "\t").writerows([names, *rows])
    return path


def tmx(*units):
    variants = ("".join(f'<tuv xml:lang="{k}"><seg>{text}</seg></tuv>' for k, text in unit.items()) for unit in units)
    return f"<tmx><body>{''.join(f'<tu>{each}</tu>' for each in variants)}</body></tmx>"


TEXT = {"en": "Good day.", "de": "Guten Tag.", "fr": "Bonjour."}
NAMES = {"en": "English", "de": "German", "fr": "French"}
LABELS = {
    ("source_language", "target_language"): lambda a, b: (a, b),
    ("Src Lang", "Tgt Lang"): lambda a, b: (NAMES[a], NAMES[b].upper()),
    ("lang_from", "lang_to"): lambda a, b: (f"{a}-CH", f"{b}_CH"),
    ("From", "To"): lambda a, b: (NAMES[a], NAMES[b]),
    ("sl", "tl"): lambda a, b: (a, b),
    ("direction",): lambda a, b: (f"{a}2{b}",),
    ("language pair",): lambda a, b: (f"{a}-CH-{b}-CH",),
    ("lp",): lambda a, b: (f"{NAMES[a]} → {NAMES[b]}",),
}
directions = st.lists(st.permutations(list(TEXT)).map(lambda codes: tuple(codes[:2])), max_size=5)


@given(directions, st.sampled_from(list(LABELS)), st.sampled_from(["a.csv", "a.tsv", "a.jsonl"]))
def test_rows_are_turned_round_or_left_out_and_counted(tmp_path_factory, pairs, columns, name):
    pairs = [*pairs, ("de", "en")]
    rows = [(*LABELS[columns](a, b), TEXT[a], TEXT[b]) for a, b in pairs]
    path = write_table(tmp_path_factory.mktemp("rows") / name, (*columns, "source", "reference"), rows)
    others = sum("fr" in pair for pair in pairs)
    assert read(path, repairs=(repairs := Counter())) == [(TEXT["en"], TEXT["de"])] * (len(pairs) - others)
    assert repairs.pop("rows turned round") == pairs.count(("de", "en"))
    assert repairs.total() == others and all("left out" in what for what in repairs)


def test_language_columns_of_other_shapes(tmp_path, docfuse):
    rows, path = [("en", TEXT["en"], TEXT["de"]), ("de", TEXT["de"], TEXT["en"])], tmp_path / "a.csv"
    assert read(write_table(path, ("source_lang", "source", "target"), rows)) == [rows[0][1:]] * 2
    names = ("Source Lang", "Target Lang", "Source Text", "Translated Text")
    assert read(write_table(tmp_path / "b.csv", names, [("de", "en", *rows[1][1:])])) == [rows[0][1:]]
    with pytest.raises(UserError, match=r"no row in fr and it \(it has: de, en\)"):
        read(path, ("fr", "it"))
    assert read(write_table(path, ("lang", "text", "note"), rows), role="target") == [(TEXT["de"],)]
    with pytest.raises(UserError, match="line 3: the language column holds both"):
        read(write_table(path, ("language", "source", "target"), rows))
    # Under the languages' own names, the column only says which side is the original.
    write_table(path, ("source_language", "en", "de"), [(code, *rows[0][1:]) for code in ("en", "de")])
    assert read(path) == [rows[0][1:]] * 2
    write_table(path, ("orig_lang", "source", "target"), [(code, *rows[0][1:]) for code in ("en", "de")])
    assert read(path) == [rows[0][1:]] * 2
    write_table(path, ("src_lang", "tgt_lang", "src", "tgt"), [("fr", "it", "Oui", "Sì"), ("it", "fr", "Sì", "Oui")])
    assert docfuse("read", path)[1] == "1\tOui\tSì\n" * 2


def labelled(folder, shape, labels):
    """A file in which the English "Hi" has a translation under each label. The translation is the label itself."""
    if shape == "columns":
        return write_table(folder / "a.csv", ("en", *labels), [("Hi", *labels)])
    if shape == "keys":
        return write_table(folder / "a.jsonl", ("en", *labels), [("Hi", *labels)])
    if shape == "rows":
        rows = [("en", label, "Hi", label) for label in labels]
        return write_table(folder / "a.tsv", ("source_language", "target_language", "source", "target"), rows)
    if shape == "wmt":
        references = "".join(f'<ref lang="{label}"><seg id="1">{label}</seg></ref>' for label in labels)
        (path := folder / "a.wmt-xml").write_text(f'<doc><src lang="en"><seg id="1">Hi</seg></src>{references}</doc>')
        return path
    units = [{label: label} for label in labels] if shape == "units" else [{label: label for label in labels}]
    (path := folder / "a.tmx").write_text(tmx(*({"en-US": "Hi"} | unit for unit in units)))
    return path


SHAPES = ["unit", "units", "columns", "keys", "rows", "wmt"]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("labels", "asked", "taken"),
    [
        (["pt-PT", "pt-BR"], "pt-BR", "pt-BR"),
        (["PT_br", "PT_pt"], "pt-PT", "PT_pt"),
        (["zh-TW", "zh-CN"], "zh-CN", "zh-CN"),
        (["zh-CN", "zh-TW"], "zh-Hant", "zh-TW"),
        (["zh-Hant", "zh-Hans"], "zh_CN", "zh-Hans"),
        (["Portuguese (Portugal)", "Brazilian Portuguese"], "pt-BR", "Brazilian Portuguese"),
        (["Chinese (Simplified)", "Chinese (Traditional)"], "zh-TW", "Chinese (Traditional)"),
        (["pt-BR"], "pt", "pt-BR"),
        (["pt"], "pt-BR", "pt"),
    ],
)
def test_the_variant_that_is_asked_for_is_taken(tmp_path, shape, labels, asked, taken):
    assert read(labelled(tmp_path, shape, labels), ("en", asked)) == [("Hi", taken)]


@pytest.mark.parametrize("shape", SHAPES)
def test_an_ambiguous_or_absent_variant_is_refused(tmp_path, shape):
    with pytest.raises(UserError, match=r"(?i)pt-PT.*pt-BR"):
        read(labelled(tmp_path, shape, ["pt-PT", "pt-BR"]), ("en", "pt"))
    with pytest.raises(UserError, match=r"(?i)pt-PT"):
        read(labelled(tmp_path, shape, ["pt-PT"]), ("en", "pt-BR"))


def test_a_bare_label_is_exact_and_two_variants_can_be_the_pair(tmp_path):
    assert read(labelled(tmp_path, "unit", ["pt-BR", "pt"]), ("en", "pt")) == [("Hi", "pt")]
    for shape in ("unit", "columns"):
        assert read(labelled(tmp_path, shape, ["pt-BR", "pt-PT"]), ("pt-PT", "pt-BR")) == [("pt-PT", "pt-BR")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("sign", ["&#x1F;", "&#11;", "&#0;", "\x1f", "\x0c", "\uffff", "&#xFFFE;", "&#xD83D;"])
def test_a_control_character_in_tmx_is_mended_and_counted(tmp_path, monkeypatch, encoding, sign):
    text = tmx({"en": f"One{sign}two &amp; &#60;", "de": "Grüße &#xD83D;&#xDE00;"}, {"en": "Three", "de": "Drei"})
    (path := tmp_path / "a.tmx").write_bytes(text.encode(encoding))
    for block in (2, 3, 7, 1 << 16):  # a block may end anywhere
        monkeypatch.setattr(xml, "_BLOCK", block)
        assert read(path, repairs=(repairs := Counter())) == [("One two & <", "Grüße 😀"), ("Three", "Drei")]
        assert repairs == {"sentences with control characters replaced": 1}


def test_columns_that_only_look_like_labels_or_like_text(tmp_path):
    pair, path = (TEXT["en"], TEXT["de"]), tmp_path / "a.csv"
    assert read(write_table(path, ("source", "target", "from", "to"), [(*pair, "Ben", "Dan")])) == [pair]
    assert read(write_table(path, ("source", "reference", "translated_text"), [(*pair, "Tag.")])) == [pair]
    assert read(write_table(path, ("text", "translated_text"), [pair[::-1]]), role="target") == [pair[1:]]
    with pytest.raises(UserError, match="hold only names of languages; name the columns"):
        read(write_table(path, ("English", "German", *pair), [("German", "English", "Danke.", "Thanks.")]))

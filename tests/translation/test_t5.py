"""The faults that users report of other translators, with a real model."""

import re

import pytest

from docfuse import api

pytestmark = pytest.mark.slow

LINES = {
    "It is raining. Take an umbrella.": r"Es regnet\. Nehmen Sie .*schirm\.",
    "We climbed Mt. Hood in May.": r"Wir [^.]*Hood im Mai.*",
    "Keep the dose ≤ 5 µg and pay ¥300.": r".*Dosis ≤ 5 µg und .*¥300.*",
    "Austria is a small country.": r"Österreich ist ein kleines Land\.",
    "The total was 4,455,667.78 dollars.": r".* 4.455.667.78 Dollar\.",
    "Add 1½ cups and 10⁶ cells.": r".*1½ Tassen und 10⁶ Zellen.*",
    "Open https://example.org/new_user/help?topic=first~steps today.": r"Öffnen .*/new_user/help\?topic=first~steps.*",
    "Hello {name}, you have %d new messages in <b>%s</b>.": r"Hallo \{name\}, .* %d neue Nachrichten in <b>%s</b>\.",
    "♪ ~ ♪": "♪ ~ ♪",
    "DO NOT OPEN THE DOOR.": r"ÖFFNEN SIE DIE TÜR NICHT\.",
    " ".join(["la"] * 10): r"(?i:la)( la){0,9}",
    "The house is old\\Nand very cold.": r"Das Haus ist alt\\Nund sehr kalt\.",
    "Yesterday we bought a new <b>car</b> in town.": r".* neues <b>Auto</b> in .*",
    "Click <a>here</a> to delete your account.": r"Klicken Sie <a>hier</a>, .*",
    "We have <i>sold</i> the <b>old house</b>.": r".* <b>alte Haus</b> <i>verkauft</i>\.",
}
CUES = {
    "We wanted to|buy the old house.": r"Wir wollten( das)?\|(das )?alte Haus kaufen\.",
    "MARY: Where is the car?\nJOHN: In the garage.": r"MARY: Wo ist das Auto\?\nJOHN: In der Garage\.",
    "It is raining. Take an umbrella.": r"Es regnet\. Nehmen .*",
    "The house is old\\Nand very cold.": r"Das Haus ist alt(\\N|\n)und sehr kalt\.",
    "Yesterday we bought a new <b>car</b> in town.": r".* <b>Auto</b> .*",
}


@pytest.fixture(scope="module")
def t5():
    return api.load_preset("en-de", "google-t5/t5-small", context=False)


@pytest.fixture(scope="module")
def translated(t5):
    return dict(zip(LINES, next(api.translate(t5, [list(LINES)])), strict=True))


@pytest.mark.parametrize("line", LINES)
def test_lines(translated, line):
    assert re.fullmatch(LINES[line], translated[line])


@pytest.mark.parametrize("cues", CUES)
def test_cues(t5, tmp_path, cues):
    timed = (f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{text}\n\n" for n, text in enumerate(cues.split("|"), 1))
    (tmp_path / "in.srt").write_text("".join(timed))
    assert not api.translate_file(t5, tmp_path / "in.srt", tmp_path / "out.srt")
    texts = [cue.split("\n", 2)[2] for cue in (tmp_path / "out.srt").read_text().strip().split("\n\n")]
    assert re.fullmatch(CUES[cues], "|".join(texts))

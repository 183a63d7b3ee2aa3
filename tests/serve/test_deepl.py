"""DeepL's protocol, through DeepL's own client wherever it can send the request."""

import deepl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from docfuse import api
from docfuse.methods.running import Translator
from docfuse.server.service import Language


def test_the_client_translates_lists_languages_and_reads_its_usage(served):
    texts = ["Good morning. ", "", " The dog 🐕 is old."]
    results = served.deepl.translate_text(texts, source_lang="en", target_lang="de", context="It is not billed.")
    assert [result.text for result in results] == ["Geed merning. ", "", " The deg 🐕 is eld."]
    assert [(each.detected_source_lang, each.billed_characters) for each in results] == [("EN", len(t)) for t in texts]
    (source,), (target,) = served.deepl.get_source_languages(), served.deepl.get_target_languages()
    assert (source.code, source.name) == ("EN", "English")
    assert (target.code, target.name, target.supports_formality) == ("DE", "German", True)
    usage = served.deepl.get_usage()
    assert usage.character.count == len("".join(texts)) and usage.character.valid and not usage.any_limit_reached


def test_the_context_stands_before_each_text_and_no_text_before_another(served, fake):
    results = served.deepl.translate_text(
        ["It is old.", "Go. Run."], target_lang="DE", context="Look. A lamp\n\nbroke."
    )
    assert [result.text for result in results] == ["It is eld.", "Ge. Run."]
    context = ["Look.", "A lamp", "broke."]
    assert fake.documents == [[*context, "It is old."], [*context, "Go.", "Run."]]


def test_only_the_end_of_a_long_context_is_translated(served, fake):
    sentences = [f"Look at {number} lamps." for number in range(200)]
    served.translate("It is old.", context=" ".join(sentences))
    assert fake.documents == [[*sentences[-16:], "It is old."]]


@pytest.mark.parametrize(
    ("asked", "form"),
    [
        ("more", "formal"),
        ("prefer_more", "formal"),
        ("less", "informal"),
        ("prefer_less", "informal"),
        ("default", None),
    ],
)
def test_formality_is_settled_for_the_request_alone(served, fake, asked, form):
    served.translate("Can you help?", formality=asked, context="Hello.")
    served.translate("Can you help?")
    assert [request.settled.get("formality") for (request,) in fake.batches] == [form, None]


def test_a_system_without_formality_or_context_refuses_them_unless_only_preferred(serve, fake, models, monkeypatch):
    monkeypatch.setattr(Translator, "formalities", ())
    served = serve(api.load_system(models["tm"]))
    assert served.translate("Go.", formality="prefer_less", context=" ") == "Ge." and not fake.batches[0][0].settled
    assert served.deepl.get_target_languages()[0].supports_formality is False
    for option, value in {"formality": "less", "context": "Hello."}.items():
        with pytest.raises(deepl.DeepLException, match=f"{option} is not supported"):
            served.translate("Go.", **{option: value})


@pytest.mark.parametrize("markup", [None, "xml"])
@pytest.mark.parametrize(
    ("splitting", "read"),
    [
        (None, ["Look.", "The dog", "is old.", "Go."]),
        ("1", ["Look.", "The dog", "is old.", "Go."]),
        ("nonewlines", ["Look.", "The dog is old.", "Go."]),
        ("0", ["Look. The dog is old. Go."]),
    ],
)
def test_sentences_end_where_the_request_says(served, fake, markup, splitting, read):
    translation = served.translate("Look. The dog\nis old.\n\nGo.\n", split_sentences=splitting, tag_handling=markup)
    assert fake.documents == [read] and translation == "Leek. The deg\nis eld.\n\nGe.\n"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.lists(st.sampled_from([" the dog", " Go!", "\n", "\r\n", "\r", "\t", "\n\n", "\n  ", " 42"]), min_size=1))
def test_every_line_end_comes_back_as_it_was(served, pieces):
    text = "".join(pieces)
    assert served.translate(text) == text.replace("o", "e")


@pytest.mark.parametrize("markup", ["html", "xml"])
def test_tags_stay_and_ignored_ones_keep_their_text(served, markup):
    text = '<p id="o">Go to <x>Bob</x> &amp; <y>Tom</y> now.</p><p><b>Good.</b></p>'
    expected = '<p id="o">Ge te <x>Bob</x> &amp; <y>Tom</y> new.</p><p><b>Geed.</b></p>'
    assert served.translate(text, tag_handling=markup, ignore_tags=["x", "y"]) == expected
    form = {"text": text, "target_lang": "DE", "tag_handling": markup, "ignore_tags": "x, y"}
    assert served.post(data=form).json()["translations"][0]["text"] == expected


def test_preserved_formatting_gains_no_capital_and_no_full_stop(served, fake):
    written = {"the lamp": "Die Lampe.", "lamps": "Lampen", "The end.": "Das Ende.", "and then": "Und dann..."}
    written["you know"] = "Sie wissen."
    fake.write = written.__getitem__
    text = "\n".join(written)
    assert served.translate(text, preserve_formatting=False) == "\n".join(written.values())
    assert served.translate(text, preserve_formatting=True) == "die Lampe\nLampen\nDas Ende.\nund dann...\nSie wissen"
    assert served.translate("<i>the lamp</i>", preserve_formatting=True, tag_handling="xml") == "<i>die Lampe</i>"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target_lang": "FR"}, "en to FR is not supported; this server translates only English"),
        ({"target_lang": ""}, "the target language is empty; give de"),
        ({"target_lang": "DE-CH"}, "DE-CH is not supported"),
        ({"source_lang": "FR"}, "FR to DE is not supported"),
        ({"glossary": "mine", "source_lang": "EN"}, "'glossary_id' is not supported; start the server with --glossary"),
        ({"formality": "rude"}, "value of 'formality'"),
        ({"tag_handling": "tex"}, "value of 'tag_handling'"),
        ({"model_type": "quality_optimized"}, "value of 'model_type'"),
        ({"ignore_tags": "x"}, "ignore_tags needs tag_handling"),
        ({"tag_handling": "xml", "splitting_tags": "b"}, "'splitting_tags' is not supported"),
        ({"tag_handling": "xml", "outline_detection": False}, "outline_detection"),
        ({"tag_handling": "html", "split_sentences": "1"}, "use nonewlines"),
        ({"tag_handling": "xml"}, "the text"),
        ({"custom_instructions": ["Be brief"]}, "'custom_instructions' is not supported"),
        ({"extra_body_parameters": {"text": [1]}}, "value of 'text'"),
        ({"extra_body_parameters": {"text": []}}, "value of 'text'"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(served, fake, options, message):
    with pytest.raises(deepl.DeepLException, match=message) as refusal:
        served.deepl.translate_text("A <b>good\ndog.", **{"target_lang": "DE", **options})
    assert refusal.value.http_status_code == 400 and not fake.batches


@pytest.mark.parametrize(
    ("own", "accepted", "refused"),
    [
        ("de", "DE de-DE deu", "DE-CH EN"),
        ("en", "EN-US en-gb", "EN-AU"),
        ("pt", "PT-BR PT-PT", "ES"),
        ("zh", "ZH-HANS", "ZH-HANT"),
    ],
)
def test_a_target_may_name_the_usual_variant(own, accepted, refused):
    assert all(map(Language(own).is_written_as, accepted.split()))
    assert not any(map(Language(own).is_written_as, refused.split()))


def test_every_kind_of_body_gives_the_same_answer(served):
    fields = [
        ("text", "Go, café."),
        ("text", "Two & more"),
        ("target_lang", "de"),
        ("source_lang", ""),
        ("glossary_id", ""),
    ]
    fields += [("split_sentences", "1"), ("preserve_formatting", "0"), ("formality", "default")]
    raw = "text=Go,+café.&text=Two+%26+more&target_lang=DE".encode()
    as_json = {"text": ["Go, café.", "Two & more"], "target_lang": "DE", "split_sentences": 1, "context": None}
    requests = [{"data": fields}, {"params": fields}, {"files": [(name, (None, value)) for name, value in fields]}]
    for request in [*requests, {"data": raw}, {"json": as_json}]:
        answer = served.post(**request).json()
        assert [each["text"] for each in answer["translations"]] == ["Ge, café.", "Twe & mere"], request


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        (b"", "", "'text' is missing"),
        (b"text=Go", "", "'target_lang' is missing"),
        (b"text=Go&target_lang=DE&target_lang=FR", "", "value of 'target_lang'"),
        (b"text=caf%E9&target_lang=DE", "", "not in UTF-8"),
        (b'{"text": ["Go"', "", "not valid JSON"),
        (rb'{"text": ["\ud800"], "target_lang": "DE"}', "application/json", "not valid JSON"),
        (b"[" * 5000, "application/json", "not valid JSON"),
        (b"[]", "application/json", "a JSON object"),
        (b"Go", "multipart/form-data", "boundary"),
        (b"Go home", "multipart/form-data; boundary=b", "multipart"),
    ],
    ids=range(10),
)
def test_a_faulty_body_is_a_bad_request(served, body, kind, message):
    answer = served.post(data=body, headers={"Content-Type": kind or None})
    assert answer.status_code == 400 and message in answer.json()["message"]

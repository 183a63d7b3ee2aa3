"""LibreTranslate's protocol."""

import json
from urllib.error import HTTPError

import pytest
import requests
from libretranslatepy import LibreTranslateAPI

ASKED = {"q": "Go home.", "source": "en", "target": "de"}


@pytest.mark.parametrize("key", [None, "sesame"])
def test_the_client_translates_and_lists_languages(serve, fake, key):
    client = LibreTranslateAPI(serve(key=key).url, key)
    assert client.translate("Go to the café.\r\nNow", "en", "de") == "Ge te the café.\r\nNew"
    assert client.translate("Go.", "auto", "de") == "Ge."
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["de"]},
        {"code": "de", "name": "German", "targets": []},
    ]
    with pytest.raises(HTTPError) as refusal:
        client.translate("Go.", "en", "es")
    assert refusal.value.code == 400 and "en to es is not supported" in json.load(refusal.value)["error"]


def test_the_answer_has_the_shape_of_the_question(served, fake):
    def answer(**changes):
        return served.post("/translate", json=ASKED | changes).json()

    assumed = {"language": "en", "confidence": 0}
    assert answer(q=["Go.", "Two."], api_key="") == {"translatedText": ["Ge.", "Twe."]}
    assert fake.documents == [["Go."], ["Two."]]
    assert answer(format="text", alternatives=0, api_key=None) == {"translatedText": "Ge heme."}
    assert answer(source="auto") == {"translatedText": "Ge heme.", "detectedLanguage": assumed}
    assert answer(source="auto", q=["Go."]) == {"translatedText": ["Ge."], "detectedLanguage": [assumed]}
    assert answer(q="") == {"translatedText": ""} and answer(q=[]) == {"translatedText": []}
    page = '<p><a href="/home">Go home.</a></p><pre>no</pre>'
    assert answer(q=page, format="html") == {"translatedText": '<p><a href="/home">Ge heme.</a></p><pre>no</pre>'}


@pytest.mark.parametrize("changes", [{"alternatives": 3}, {"format": "pdf"}, {"q": 5}, {"beam": 1}, {"source": None}])
def test_a_refusal_names_the_parameter(served, changes):
    answer = served.post("/translate", json=ASKED | changes)
    assert answer.status_code == 400 and next(iter(changes)) in answer.json()["error"]


def test_an_endpoint_that_we_lack_answers_in_the_protocols_format(served):
    assert served.post("/detect").json() == {"error": "Not Found"}
    assert served.post("/v2/document").json() == {"message": "Not Found"}


def test_the_requests_of_the_manuals_tools_are_answered(serve, fake):
    """They are written after the tools' source."""
    served = serve(key="sesame")
    assert {"en", "de"} == {language["code"] for language in requests.get(f"{served.url}/languages").json()}
    weblate = served.post("/translate", json=ASKED | {"api_key": "sesame", "q": ["Go %(count)s times.", "No"]})
    assert weblate.json()["translatedText"] == ["Ge %(count)s times.", "Ne"]
    cue = {"text": "- Go!\r\n- No.", "target_lang": "de", "source_lang": "en", "formality": "default"}
    subtitle_edit = served.post(data=cue, headers={"Authorization": "DeepL-Auth-Key sesame"})
    assert subtitle_edit.json()["translations"][0]["text"] == "- Ge!\r\n- Ne."

"""Requests that arrive together."""

import logging
from concurrent.futures import ThreadPoolExecutor

import deepl
import pytest

from docfuse import api


def answers_behind_a_held_request(served, fake, forms):
    """Send the forms while the worker is busy, so that all of them are waiting when it is free again."""
    with served.send("hold"), ThreadPoolExecutor(len(forms)) as clients:
        assert fake.holding.wait(60)
        answers = [clients.submit(served.post, data={"target_lang": "DE", **form}) for form in forms]
        served.wait_for(len(forms) + 1)
        fake.released.set()
        return [answer.result() for answer in answers]


def test_waiting_requests_share_a_batch_and_nothing_else(served, fake):
    forms = [
        {"text": "A dog.", "formality": "less"},
        {"text": "It is old.", "context": "Look."},
        {"text": "Go. Run.", "split_sentences": "0"},
        {"text": "<p></p>", "tag_handling": "html", "formality": "more"},
        {"text": "\nOne more. Two more."},
    ]
    answers = answers_behind_a_held_request(served, fake, forms)
    assert [each.json()["translations"][0]["text"] for each in answers] == [f["text"].replace("o", "e") for f in forms]
    _, batch = fake.batches
    assert {tuple(request.source): dict(request.settled) for request in batch} == {
        ("A dog.",): {"formality": "informal"},
        ("Look.", "It is old."): {},
        ("Go. Run.",): {},
        ("One more.", "Two more."): {},
    }


def test_a_model_that_reads_context_answers_as_it_does_alone(serve, models, parallel):
    served = serve(api.load_system(models["tm_doc"]))
    texts = [source for source, _ in parallel[0][:2] + parallel[1][:2]]
    alone = list(map(served.translate, texts))
    with ThreadPoolExecutor(16) as clients:
        assert list(clients.map(served.translate, texts * 4)) == alone * 4
    assert served.translate(texts[1], context=texts[0]) != alone[1]


def test_a_failing_request_fails_alone_and_its_text_is_not_logged(served, fake, caplog, capfd):
    caplog.set_level(logging.INFO)
    answers = answers_behind_a_held_request(served, fake, [{"text": t} for t in ("Go.", "My secret crash.", "Go " * 9)])
    assert [answer.status_code for answer in answers] == [200, 500, 200]
    assert served.post(params={"text": "My secret.", "target_lang": "DE", "auth_key": "secret"}).ok
    assert served.post(data="secret", headers={"Content-Type": "multipart/form-data; boundary=b"}).status_code == 400
    (failure,) = (record for record in caplog.records if record.levelno > logging.INFO)
    assert "ValueError" in failure.message and "_sentence" in failure.message
    assert "secret" not in caplog.text + "".join(capfd.readouterr()) + answers[1].text


def test_a_client_that_leaves_the_queue_costs_nothing_and_frees_its_place(serve, fake):
    served = serve(most_requests=2)
    with served.send("hold"):
        assert fake.holding.wait(60)
        with served.send("Gone."):
            served.wait_for(2)
            with pytest.raises(deepl.TooManyRequestsException, match="with 2 requests"):
                served.translate("Refused.")
            refusal = served.post("/translate", json={"q": "Refused.", "source": "en", "target": "de"})
            assert refusal.status_code == 429 and refusal.headers["Retry-After"] and refusal.json()["error"]
            assert served.deepl.get_usage().character.count == 0
        served.wait_for(1)
        fake.released.set()
        assert served.translate("Go.") == "Ge."
    assert fake.done == ["hold", "Go."]


def test_a_translation_stops_when_its_client_leaves(served, fake):
    with served.send("Please+hold.+" + "It+is+long.+" * 50):
        assert fake.holding.wait(60)
    served.wait_for(0)
    fake.released.set()
    assert served.translate("Go.") == "Ge." and fake.done == ["Please hold.", "Go."]


def test_a_search_that_was_stopped_leaves_the_next_one_right(serve, models, parallel, monkeypatch):
    served = serve(api.load_system(models["tm_doc"]))
    texts = [source for document in parallel[:8] for source, _ in document[:1]]
    before, translator = served.translate(texts[0]), served.worker.pipeline.translator
    progress, told = translator._progress, []

    def leave(sentences):
        told.append(len(translator.beams.prompts))
        served.worker._jobs[0].answer.cancel()
        monkeypatch.undo()
        progress(sentences)

    monkeypatch.setattr(translator, "_progress", leave)
    assert served.post(data={"text": texts, "target_lang": "DE"}).status_code == 503
    assert told[0] > 0 and served.translate(texts[0]) == before

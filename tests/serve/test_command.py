"""`docfuse serve` as a user starts it."""

import os
import signal
import socket
import subprocess
import sys

import deepl
import pytest
from libretranslatepy import LibreTranslateAPI

from docfuse import api


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--host", "0.0.0.0"], "needs an API key; set DOCFUSE_API_KEY"),
        (["--host", "::", "--api-key", " "], "needs an API key"),
        (["--api-key", "sésame"], "must be printable ASCII"),
        ([], "already in use; choose another --host or --port"),
    ],
)
def test_a_mistake_is_named_before_any_model_is_loaded(docfuse, monkeypatch, more, message):
    monkeypatch.delenv("DOCFUSE_API_KEY", raising=False)
    monkeypatch.setattr("docfuse.cli.options.system", lambda _: pytest.fail("the models were loaded"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, error = docfuse("serve", "--preset", "en-de", "--port", taken.getsockname()[1], *more)
    assert status == 1 and message in error


def test_other_commands_do_not_import_the_framework():
    code = "import sys, docfuse.cli.serve; sys.exit(bool({'starlette', 'uvicorn', 'torch'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_it_answers_as_translate_does_says_one_line_and_stops_quietly(docfuse, models, tmp_path):
    options, text = (
        ["--tm", models["tm"], "--lm", models["lm"], "--scales", "1,0.5,0", "--beam", "2"],
        "My lamp.\nIt is old.\n",
    )
    (tmp_path / "en").write_text(text)
    _, expected, _ = docfuse("translate", *options, "--input", tmp_path / "en")
    command = [sys.executable, "-m", "docfuse", "serve", *options, "--port", "0"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | {"DOCFUSE_API_KEY": "sesame"}, **streams) as server:
        try:
            url = server.stdout.readline().removeprefix("docfuse: translating English to German at ").strip()
            assert url.startswith("http://127.0.0.1:")
            assert LibreTranslateAPI(url, "sesame").translate(text, "en", "de") == expected
            with pytest.raises(deepl.AuthorizationException):
                deepl.DeepLClient("wrong", server_url=url).get_usage()
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.stdout.read(), server.wait()) == ("", 130)


@pytest.mark.slow
def test_with_real_models_a_requests_context_changes_its_pronoun_and_it_chooses_du_or_sie(serve):
    try:
        system = api.load_preset("en-de", "google-t5/t5-small")
    except api.UserError as error:
        pytest.skip(f"needs two models from Hugging Face: {error}")
    served = serve(system, beam=4)
    contexts = [None, "I bought a lamp.", "I bought a table."]
    assert [served.translate("It is broken.", context=each).split()[0] for each in contexts] == ["Es", "Sie", "Er"]
    asked = [served.translate("Can you help me?", formality=form) for form in ("less", "more")]
    assert asked == ["Kannst du mir helfen?", "Können Sie mir helfen?"]

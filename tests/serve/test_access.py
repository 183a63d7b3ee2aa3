"""The key, other web pages, and the limits on size."""

import json
import socket
from urllib.error import HTTPError

import deepl
import pytest
import requests
from libretranslatepy import LibreTranslateAPI

FORM = {"text": "Go.", "target_lang": "DE"}
FORMS = {"/v2/translate": FORM, "/translate": {"q": "Go.", "source": "en", "target": "de"}, "/": {"text": "Go."}}
FORMS |= {"/v2/usage": {}, "/v2/languages": {}}


def test_a_key_is_needed_in_either_protocols_way(serve, fake):
    served = serve(key="sesame")
    for path, form in FORMS.items():
        for wrong in [{}, {"api_key": "sesam"}, {"auth_key": "sésame"}, {"api_key": ["guess", "sesame"]}]:
            assert served.post(path, data=form | wrong).status_code == 403
    with pytest.raises(deepl.AuthorizationException):
        deepl.DeepLClient("wrong", server_url=served.url).translate_text("Go.", target_lang="DE")
    assert not fake.batches and served.translate("Go.") == "Ge."
    for path, form in FORMS.items():
        assert served.post(path, data=form | {"api_key": "sesame"}).ok
        assert served.post(path, data=form, params={"auth_key": "sesame"}, headers={"Host": "mt.example"}).ok
    assert "sesame" not in requests.get(served.url).text


def test_other_pages_and_other_names_are_refused(served, fake):
    foreign = [{"Origin": origin} for origin in ("https://other.example", "null", "http://127.0.0.1:1")]
    foreign += [{"Sec-Fetch-Site": site} for site in ("cross-site", "same-site")]
    hosts = ("other.example", "localhost.other.example", "127.0.0.1.other.example", "0.0.0.0:5000")
    foreign += [{"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"} for host in hosts]
    for headers in foreign:
        assert {served.post(path, data=form, headers=headers).status_code for path, form in FORMS.items()} == {403}
    asked = requests.options(f"{served.url}/translate", headers={**foreign[0], "Access-Control-Request-Method": "POST"})
    assert not fake.batches and not asked.ok and "Access-Control-Allow-Origin" not in asked.headers
    for host in ("localhost:5000", "LOCALHOST", "[::1]:5000"):
        assert served.post(data=FORM, headers={"Host": host, "Origin": f"http://{host}"}).ok
    linked = requests.get(served.url, headers={"Sec-Fetch-Site": "cross-site"})
    assert linked.ok and "frame-ancestors 'none'" in linked.headers["Content-Security-Policy"]


def test_the_limit_holds_to_the_byte_with_and_without_a_length(serve, fake):
    served = serve(most_bytes=100)
    for size, status in [(100, 200), (101, 413)]:
        body = json.dumps(FORM).ljust(size).encode()
        assert [served.post(data=data).status_code for data in (body, iter([body[:60], body[60:]]))] == [status] * 2


def test_a_large_request_gets_its_answer_and_an_announced_one_is_not_waited_for(served):
    with pytest.raises(HTTPError) as refusal:
        LibreTranslateAPI(served.url).translate("Go. " * 500_000, "en", "de")
    assert refusal.value.code == 413 and "10,000 bytes" in json.load(refusal.value)["error"]
    with socket.create_connection(served.address, timeout=60) as connection:
        connection.sendall(b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 413"


@pytest.mark.parametrize("more", [{"text": ["a"] * 1001}, {"text": ["a"] * 50, "context": "long " * 50}])
def test_a_small_request_cannot_ask_for_much_work(served, fake, more):
    assert served.post(json=FORM | more).status_code == 413 and not fake.batches

import json
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from browser import open_page  # noqa: F401
from tiny_models import model, posts_by, table

import sociolect
from sociolect.serve.server import listening
from sociolect.serve.settings import Settings

schema = pytest.importorskip("sociolect.serve.schema", reason='Install it with: pip install ".[serve]"')
TOKEN = "a-token-for-these-tests"
HOSTILE = "</style><script>alert(1)</script><img src=x onerror=alert(2)>"


@contextmanager
def running(models, **settings):
    served = {name: profiler.model_ for name, profiler in models.items()}
    with listening(served, Settings(port=0, **settings)) as (server, listener, url):
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def url():
    with running({"regions": model("text")}, body_bytes=5000, batch=30) as url:
        yield url


def ask(url, path, body=None, **headers):
    headers = {"Content-Type": "application/json"} | {
        name.replace("_", "-"): v for name, v in headers.items()
    }
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=120)) as connection:
        sent = json.dumps(body) if isinstance(body, dict | list) else body
        connection.request("GET" if body is None else "POST", path, sent, headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def test_answers_are_those_of_the_library_and_fit_their_description(url):
    texts, profiler = ["the howdy road", "", "a bairn \ud83d"], model("text")
    results = ask(url, "/predict/batch", {"texts": texts})[1]["results"]
    assert [result["prediction"] for result in results] == ["south", None, "north"]
    assert results[0]["probability"] == pytest.approx(profiler.predict_proba(texts)[0].max(), abs=1e-5)
    assert results[1]["note"] and results[1]["probability"] is None
    assert ask(url, "/predict", {"text": texts[0]})[1]["prediction"] == "south"
    assert ask(url, "/predict", {"text": texts[0], "only": ["west"]})[1]["prediction"] == "west"
    assert ask(url, "/predict/batch", {"texts": []}) == (200, {"results": []})
    explained = ask(url, "/explain", {"text": texts[0], "label": "west"})[1]
    assert explained["spans"] == [vars(span) for span in profiler.explain(texts[0], label="west").spans]
    assert set(explained) | {"author"} == set(schema.Evidence.model_validate(explained).model_dump())
    schema.Predictions.model_validate({"results": results})
    by_author = ask(url, "/explain/batch", {"texts": texts, "authors": ["b", "a", "b"]})[1]["results"]
    assert [(one["author"], one["prediction"] is None) for one in by_author] == [("b", False), ("a", True)]
    assert ask(url, "/health") == (200, {"status": "ok"})
    paths = {"/predict", "/predict/batch", "/explain", "/explain/batch", "/models", "/health"}
    assert set(ask(url, "/openapi.json")[1]["paths"]) == paths


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "cause"),
    [
        ("/predict", '{"text": "secret', {}, 422, "not JSON"),
        ("/predict", b'{"text": "secret\xff"}', {}, 400, "UTF-8"),
        ("/predict", "[" * 4000, {}, 422, "JSON"),
        ("/predict", "", {}, 422, "body"),
        ("/predict", ["secret"], {}, 422, "body"),
        ("/predict", {}, {}, 422, "either text or posts"),
        ("/predict", {"text": 5}, {}, 422, "text"),
        ("/predict", {"txt": "secret"}, {}, 422, "txt"),
        ("/predict", {"text": "secret", "model": "x"}, {}, 422, "regions"),
        ("/predict", {"text": "secret", "target": "x"}, {}, 422, "region"),
        ("/explain", {"text": "secret", "label": "x"}, {}, 422, "north, south, west"),
        ("/predict/batch", {"texts": ["secret"], "authors": []}, {}, 422, "one for each"),
        ("/predict/batch", {"texts": ["secret"] * 31}, {}, 413, "--max-batch"),
        ("/explain/batch", {"texts": ["secret"] * 4}, {}, 413, "--max-batch"),
        ("/predict", {"text": "secret" * 1000}, {}, 413, "--max-body"),
        ("/predict", (b"secret" * 1000,), {}, 413, "--max-body"),  # chunked
        ("/predict", {"text": "secret"}, {"Content_Type": "text/plain"}, 415, "application/json"),
        ("/models", None, {"Host": "localhost.example.org"}, 400, "Host"),
        ("/predict", None, {}, 405, "POST"),
        ("/docs", None, {}, 404, "openapi.json"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_told_its_cause(url, path, body, headers, status, cause):
    got, answer = ask(url, path, body, **headers)
    assert got == status and cause in answer["detail"] and "secret" not in answer["detail"]


def test_a_failure_logs_no_text(url, monkeypatch, caplog):
    def fail(self, posts, asking):
        raise RuntimeError(posts.texts[0])

    monkeypatch.setattr("sociolect.model.model.Model.answers", fail)
    assert ask(url, "/predict", {"text": "sec" + "ret"})[0] == 500
    assert "RuntimeError" in caplog.text and "secret" not in caplog.text


@pytest.mark.parametrize(
    "settings", [{"host": "0.0.0.0"}, {"host": "::"}, {"names": ("lab",)}, {"token": ""}, {"token": "short"}]
)
def test_settings_beyond_loopback_need_a_good_token(settings):
    with pytest.raises(sociolect.InputError, match="SOCIOLECT_TOKEN"):
        Settings(**settings)


def test_which_host_headers_are_accepted():
    local, shared = Settings(), Settings("0.0.0.0", token=TOKEN, names=("Lab.example.org",))
    for header in ("", "example.org", "a@localhost", "localhost/x", "[", "127.0.0.1.example.org"):
        assert not local.accepts(header) and not shared.accepts(header)
    for header in ("192.0.2.7:8000", "lab.example.org:8000"):
        assert shared.accepts(header) and not local.accepts(header)


def test_the_page_shows_evidence_and_keeps_hostile_text_as_text(open_page):  # noqa: F811
    data = table()
    hostile = sociolect.Profiler().fit(data["text"], {HOSTILE: data["region"].replace({"south": HOSTILE})})
    with running({HOSTILE: hostile, "nested": model("nested")}, token=TOKEN) as url:
        assert ask(url, "/models")[0] == ask(url, "/models", Authorization="Bearer wrong")[0] == 401
        asked = {"posts": posts_by("west2")}
        assert "nested" in ask(url, "/predict", asked, Authorization=f"Bearer {TOKEN}")[1]["detail"]
        answer = ask(url, "/predict", asked | {"model": "nested"}, Authorization=f"Bearer {TOKEN}")[1]
        assert answer["targets"]["origin"]["prediction"] == "new"
        with open_page(url + "/", phone=True) as page:
            page.fill("#token", TOKEN)
            page.fill("#text", text := "😀 the road howdy <b>we</b> mañana of the house")
            assert HOSTILE in page.inner_text("#evidence-title:has(bdi)")
            assert page.inner_text("#evidence").strip() == text
            assert page.inner_text("#evidence mark.for.s4") in ("howdy", "mañana")
            page.click("button:has-text('north')")
            page.wait_for_selector("#evidence mark.against:text('howdy')")
            with page.expect_response("**/explain") as asked:
                page.select_option("#against", "west")
            assert (asked.value.json()["label"], asked.value.json()["against"]) == ("north", "west")
            assert page.locator("main script, main img, main b").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            page.select_option("#model", "nested")
            page.fill("#text", "مرحبا مرحبا the")
            page.wait_for_selector("#evidence [dir=rtl]")


def test_a_busy_port_gets_a_message(cli):
    model("text").save("m")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("serve", "m", "--port", taken.getsockname()[1])
    assert outcome.status == 2 and "--port" in outcome.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_the_command_serves_on_loopback_logs_no_text_and_stops_on_ctrl_c(tmp_path):
    model("text").save(tmp_path / "m")
    command = [sys.executable, "-m", "sociolect", "serve", tmp_path / "m", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[2]
            assert url.startswith("http://127.0.0.1:")
            assert ask(url, "/predict?secret", {"text": "secret howdy"})[1]["prediction"] == "south"
        finally:
            server.send_signal(signal.SIGINT)
        printed = "".join(server.communicate())
    assert server.returncode == 0 and "secret" not in printed and "Traceback" not in printed

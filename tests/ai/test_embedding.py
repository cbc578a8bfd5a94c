"""The embedders, and the vectors that a workspace keeps."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import closing

import numpy as np
import pytest
from support.embedding_service import EmbeddingService, answer, direction, failure
from support.providers import KEYS
from support.site import Reply, redirect

from gleanery.ai.embedding import EmbedderError, cache_folder, open_embedder
from gleanery.core.errors import StopRequested, UsageError
from gleanery.core.settings import load_settings
from gleanery.jobs.ai_models import embed_for_job, model_usage
from gleanery.jobs.leases import Lease
from gleanery.jobs.store import create_job

OPENAI = "openai:text-embedding-3-small"
SERVER = "server:small"
MANY = [f"text {number:03}" for number in range(70)]
EMBED_ONE = """
from gleanery.ai.embedding import EmbedderError, open_embedder
from gleanery.core.settings import load_settings
try:
    print(open_embedder(load_settings()).embed(["kite"]).shape)
except EmbedderError as error:
    print(error)
"""


@pytest.fixture
def service(provider):
    return EmbeddingService(provider)


def embed(texts, embedder="local", **settings):
    chosen = load_settings().overridden(embedder=embedder, **settings)
    with closing(open_embedder(chosen)) as opened:
        return opened.embed(texts)


def lease_on(database):
    return Lease(database, create_job(database, "local", "test", {}), threading.Event())


def vectors(lease, texts, embedder=SERVER, **settings):
    return embed_for_job(lease, load_settings().overridden(embedder=embedder, **settings), texts)


def run_python(code, **variables):
    """The hub's client reads its address on import, so each address needs a process."""
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def model_folder():
    embed(["kite"])
    return cache_folder()


def test_the_local_model_knows_meanings_and_gives_a_text_one_vector():
    texts = [
        "an exhibition of oil paintings",
        "tax law",
        "",
        "a show of canvases",
        "\ud800é" * 9000,
    ]
    matrix = embed(texts)
    assert (matrix.shape, matrix.dtype) == ((5, 384), np.float32)
    assert np.allclose(np.linalg.norm(matrix, axis=1), 1)
    assert matrix[0] @ matrix[3] > matrix[0] @ matrix[1] + 0.3
    assert np.array_equal(embed(texts[:1])[0], matrix[0])


def test_a_downloaded_model_asks_no_hub_and_prints_nothing(model_folder, site):
    assert run_python(EMBED_ONE, HF_ENDPOINT=site.url) == "(1, 384)\n"
    assert site.requests == []


@pytest.mark.skipif(sys.platform != "linux", reason="It moves the cache by XDG_CACHE_HOME.")
def test_a_hub_that_is_down_is_asked_once_and_on_loopback_directly(
    site, other_site, tmp_path, monkeypatch
):
    monkeypatch.setenv("http_proxy", other_site.url)
    site.fallback = Reply(status=503)
    said = run_python(
        EMBED_ONE, HF_ENDPOINT=site.url, XDG_CACHE_HOME=str(tmp_path), HF_TOKEN="hf_x"
    )
    assert "could not be downloaded" in said and "503" in said and "GLEANERY_EMBEDDER" in said
    (request,) = site.requests
    assert "Authorization" not in request.headers


def test_a_folder_is_known_by_its_contents_and_damage_is_named(model_folder, tmp_path):
    def name_of(folder):
        return open_embedder(load_settings().overridden(embedder=str(folder))).name

    copy = shutil.copytree(model_folder, tmp_path / "copy")
    assert np.array_equal(embed(["kite"], "./copy"), embed(["kite"]))
    assert name_of(copy) == name_of(model_folder)
    (copy / "1_Pooling").mkdir()
    (copy / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert name_of(copy) != name_of(model_folder)
    assert not np.allclose(embed(["kite"], "./copy"), embed(["kite"]), atol=0.01)
    (copy / "onnx/model_quantized.onnx").write_bytes(b"half a file")
    with pytest.raises(EmbedderError, match=r"cannot be run .* Check the files in .*copy"):
        embed(["kite"], "./copy")


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        ("sk-proj-SECRET", UsageError, "must be local, none"),
        ("anthropic:claude", UsageError, "must be local, none"),
        ("./nowhere", EmbedderError, "is not a folder"),
        (".", EmbedderError, "holds none of"),
        (OPENAI, EmbedderError, "needs a key in OPENAI_API_KEY"),
        (SERVER, EmbedderError, "address in GLEANERY_EMBEDDER_URL"),
    ],
)
def test_an_embedder_that_cannot_be_had_says_what_is_missing(name, kind, message):
    with pytest.raises(kind, match=message) as raised:
        embed(["kite"], name)
    assert "SECRET" not in str(raised.value)


def test_opening_loads_nothing_and_a_key_alone_chooses_no_service(service):
    code = """
import sys
from gleanery.ai.embedding import open_embedder
from gleanery.core.settings import load_settings
print(open_embedder(load_settings()).name, {"numpy", "fastembed", "openai"} & set(sys.modules))
"""
    assert run_python(code) == "Xenova/all-MiniLM-L6-v2 set()\n"
    assert service.site.requests == []


def test_none_means_no_vectors(sqlite):
    assert vectors(lease_on(sqlite), ["kite"], "None") is None


@pytest.mark.parametrize("name", [OPENAI, SERVER])
def test_a_service_gives_unit_rows_in_the_order_of_the_texts(service, name):
    texts = ["a heron", "kite", "a heron", "owl"]
    assert np.allclose(embed(texts, name), [direction(text) for text in texts], atol=1e-6)
    assert service.inputs == [["owl", "kite", "a heron"]]


def test_calls_keep_within_the_limits_of_a_service(service):
    texts = ["", " \n", *map(str, range(2100)), *(f"{n}{'é' * 9000}" for n in range(45))]
    assert embed(texts, OPENAI).shape == (len(texts), 8)
    assert len(service.inputs) == 3


def test_a_busy_service_is_tried_again_after_the_wait_that_it_asks_for(service):
    service.script = [failure(503), failure(429, **{"Retry-After": "1"})]
    assert embed(["kite"], OPENAI).shape == (1, 8)
    _, refused, answered = service.site.requests
    assert answered.at - refused.at >= 0.99


@pytest.mark.parametrize(
    ("reply", "calls", "message"),
    [
        (failure(500), 3, "HTTP 500: It went wrong"),
        (failure(429, **{"Retry-After": "9000"}), 1, "a wait of 9,000 s"),
        (failure(404, f"No model for {KEYS['openai']}"), 1, r"\[key\]. Check the model's name"),
        (redirect("/elsewhere", 307), 1, "HTTP 307"),
        (Reply("<h1>Welcome</h1>"), 1, "did not answer as a model's API does"),
        (answer([]), 1, "no list of vectors"),
        (answer({"data": []}), 1, "no single vector for each"),
        (answer({"data": [{"index": 1, "embedding": [1]}]}), 1, "no single vector for each"),
        (answer({"data": [{"embedding": [[1], [2]]}]}), 1, "not lists of numbers"),
        (answer({"data": [{"embedding": "not base64!"}]}), 1, "did not answer as"),
        (answer({"data": [{"embedding": [0, 0]}]}), 1, "no direction"),
        (answer({"data": [{"embedding": [1, None]}]}), 1, "no direction"),
    ],
)
def test_each_failure_of_a_service_has_its_message(service, reply, calls, message):
    service.script = [reply] * 3
    with pytest.raises(EmbedderError, match=message):
        embed(["kite"], OPENAI)
    assert len(service.site.requests) == calls


def test_a_silent_or_absent_service_is_named(service):
    service.script = [service.site.hang]
    with pytest.raises(EmbedderError, match="gave no answer within"):
        embed(["kite"], SERVER, model_timeout=100, attempts=1)
    service.site.close()
    with pytest.raises(EmbedderError, match="cannot be reached"):
        embed(["kite"], SERVER)


def test_a_key_goes_only_to_the_server_that_it_was_set_for(service):
    url = f"{service.site.url}/server/v1"
    embed(["kite"], SERVER, embedder_key="stray")
    embed(["kite"], SERVER, embedder_url=url)
    with pytest.raises(EmbedderError, match="not accept the key in the embedder_key setting"):
        embed(["kite"], SERVER, embedder_url=url, embedder_key="wrong")
    sent = [request.headers.get("Authorization") for request in service.site.requests]
    assert sent == [f"Bearer {KEYS['server']}", None, "Bearer wrong"]


def test_the_cap_holds_without_a_workspace(service):
    with pytest.raises(EmbedderError, match=r"spending cap of \$0\.5"):
        embed(MANY, SERVER, model_prices="small=1000/0", model_budget=0.5)
    assert len(service.inputs) == 1


def test_a_text_is_embedded_once_for_each_model(service, database):
    lease = lease_on(database)
    first = vectors(lease, ["kite", "owl\x00", "kite"])
    second = vectors(lease, ["heron", "kite"])
    assert vectors(lease, ["kite", "heron"], model_budget=0).hashes == second.hashes[::-1]
    assert vectors(lease, ["kite"], OPENAI).model == OPENAI != first.model
    assert vectors(lease, []).matrix.shape == (0, 0)
    assert service.inputs == [["kite", "owl"], ["heron"], ["kite"]]
    assert first.hashes[0] == first.hashes[2] == second.hashes[1] != first.hashes[1]
    assert np.array_equal(second.matrix[1], first.matrix[0])


def test_stored_vectors_need_no_model(sqlite, tmp_path, model_folder):
    copy = shutil.copytree(model_folder, tmp_path / "copy")
    first = vectors(lease_on(sqlite), ["kite"], "./copy")
    (copy / "tokenizer_config.json").unlink()
    assert np.array_equal(vectors(lease_on(sqlite), ["kite"], "./copy").matrix, first.matrix)
    with pytest.raises(EmbedderError, match="tokenizer_config"):
        vectors(lease_on(sqlite), ["owl"], "./copy")


def test_a_stopped_job_leaves_its_call_and_keeps_its_batches(service, database):
    lease = lease_on(database)
    service.script = [None, lambda request: lease.stop.set() or service.site.hang(request)]
    with pytest.raises(StopRequested):
        vectors(lease, MANY)
    service.inputs.clear()
    found = vectors(lease_on(database), MANY)
    assert service.inputs == [MANY[32:64], MANY[64:]]
    assert np.allclose(found.matrix, [direction(text) for text in MANY], atol=1e-6)


def test_a_job_pays_for_its_calls_up_to_the_cap(service, sqlite):
    lease = lease_on(sqlite)
    vectors(lease, ["x" * 1000], OPENAI)
    usage = model_usage(sqlite, load_settings(), "local", lease.job.id)
    assert (usage["calls"], usage["input_tokens"], usage["cost"]) == (1, 1000, 0.00002)
    with pytest.raises(EmbedderError, match="spending cap"):
        vectors(lease, ["owl"], OPENAI, model_budget=0.00002)
    assert len(service.inputs) == 1


def test_a_server_that_changes_its_model_spoils_no_stored_vectors(service, sqlite):
    lease = lease_on(sqlite)
    vectors(lease, ["kite"])
    service.width = 4
    with pytest.raises(EmbedderError, match="both 4 and 8 numbers"):
        vectors(lease, ["kite", "owl"])
    service.width = 8
    assert vectors(lease, ["kite", "owl"]).matrix.shape == (2, 8)

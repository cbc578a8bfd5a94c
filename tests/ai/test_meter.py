"""The cache, the accounts and the cap, on both databases."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from pydantic import BaseModel
from support.providers import MODELS, Says

from gleanery.cli.jobs import print_usage
from gleanery.core.errors import NotFoundError, SpendingCapError
from gleanery.core.protocols import Bill
from gleanery.core.records import utc_now
from gleanery.core.settings import load_settings
from gleanery.jobs.ai_models import model_usage
from gleanery.store.model_calls import StoredLedger
from gleanery.store.schema import model_calls, model_replies

# A call then reserves $1, for its longest reply, and costs $0.10.
DEAR = {"model_prices": "small=0/1000", "model_max_tokens": 1000}


class Word(BaseModel):
    word: str


@pytest.fixture(autouse=True)
def answering(provider):
    provider.answers({"word": "k\x00ite"})


def ask(model, data="kite"):
    return model.ask("test", "Repeat it.", data, Word)


def usage(database, job=None):
    return model_usage(database, load_settings(), "local", job)


def age(database, table, **by):
    with database.write() as connection:
        connection.execute(table.update().values(created_at=utc_now() - timedelta(**by)))


def test_a_repeated_question_is_free_even_at_the_cap(provider, open_model, database):
    first = ask(open_model(MODELS["anthropic"], database))
    again = open_model(MODELS["anthropic"], database, model_budget=0)
    assert ask(again) == first
    assert len(provider.calls) == 1
    found = usage(database, again.lease.job.id)
    assert (found["calls"], found["cached"], found["cost"]) == (0, 1, 0)


def test_other_data_another_model_or_an_old_reply_is_asked_anew(provider, open_model, database):
    model = open_model(MODELS["openai"], database)
    ask(model)
    ask(model, "heron")
    ask(open_model("openai:gpt-4.1", database))
    age(database, model_replies, days=31)
    ask(model)
    assert len(provider.calls) == 4
    with database.read() as connection:
        assert len(connection.execute(model_replies.select()).all()) == 1


def test_usage_is_counted_by_job_and_model_and_unknown_is_not_zero(open_model, database, capsys):
    listed, own = (open_model(MODELS[api], database) for api in ("anthropic", "server"))
    ask(listed), ask(listed, "heron"), ask(own)
    job = usage(database, listed.lease.job.id)
    assert (job["calls"], job["input_tokens"], job["output_tokens"]) == (2, 2000, 200)
    assert job["cost"] == pytest.approx(0.003)
    total = usage(database)
    assert (total["cost"], total["known_cost"], total["unpriced_calls"]) == (None, 0.003, 1)
    assert [model["cost"] for model in total["models"]] == [0.003, None]
    print_usage(total)
    ends = [line.rpartition("  ")[2] for line in capsys.readouterr().out.splitlines()]
    assert ends == ["cost", "$0.0030", "unknown", "$0.0030 + unknown"]


def test_the_usage_of_an_unknown_job_is_not_found(workspace):
    with pytest.raises(NotFoundError):
        workspace.usage("job_none")


def test_a_provider_s_unpriced_model_is_capped_and_a_local_one_is_not(provider, open_model, sqlite):
    with pytest.raises(SpendingCapError, match=r"cap of \$0\.1 .*GLEANERY_MODEL_BUDGET"):
        ask(open_model("anthropic:claude-unheard-of", model_budget=0.1))
    assert provider.calls == []
    ask(open_model(MODELS["server"], model_budget=0))
    ask(open_model("anthropic:claude-unheard-of"))
    assert (usage(sqlite)["cost"], usage(sqlite)["budget"]["used"]) == (None, 0.0225)


def test_a_reply_that_counts_no_tokens_is_charged_in_full(provider, open_model, sqlite):
    provider.answers(Says('{"word": "kite"}', tokens=None))
    ask(open_model(MODELS["server"], **DEAR))
    assert (usage(sqlite)["cost"], usage(sqlite)["budget"]["used"]) == (None, 1)


def test_calls_wait_for_room_and_stop_at_the_cap_until_a_day_passes(provider, open_model, database):
    model = open_model(MODELS["server"], database, model_budget=1.55, **DEAR)
    with ThreadPoolExecutor(8) as pool:
        failures = [f.exception() for f in [pool.submit(ask, model, str(n)) for n in range(8)]]
    assert [type(failure) for failure in failures if failure] == [SpendingCapError] * 2
    assert len(provider.calls) == 6
    age(database, model_calls, hours=25)
    ask(model)


def test_calls_from_many_threads_overlap(provider, open_model):
    together = threading.Barrier(20, timeout=60)
    provider.answers(lambda call: {"word": str(together.wait())})
    model = open_model(MODELS["openai"])
    with ThreadPoolExecutor(20) as pool:
        assert len({a.word for a in pool.map(lambda n: ask(model, str(n)), range(20))}) == 20


def test_the_cap_holds_across_processes(location, database):
    code = """
import sys
from gleanery.store.database import Database
from gleanery.store.model_calls import StoredLedger
ledger = StoredLedger(Database(sys.argv[1]), "local", None, cap=100, timeout=600)
print(flush=True)
input()
while ledger.reserve("m", "test", 1):
    pass"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    workers = [subprocess.Popen([sys.executable, "-c", code, location], **pipes) for _ in range(4)]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.write(b"\n")
        worker.stdin.flush()
    for worker in workers:
        worker.communicate()
        assert worker.returncode == 0
    assert usage(database)["budget"]["used"] == 100


def test_the_call_of_a_dead_process_counts_in_full_and_is_not_waited_for(database):
    ledger = StoredLedger(database, "local", None, cap=1, timeout=600)
    call = ledger.reserve("m", "test", 0.75)
    assert ledger.reserve("m", "test", 0.5) is None
    age(database, model_calls, hours=1)
    with pytest.raises(SpendingCapError):
        ledger.reserve("m", "test", 0.5)
    ledger.settle(call, "ok", Bill(0.25, 0.25))
    assert ledger.reserve("m", "test", 0.5)

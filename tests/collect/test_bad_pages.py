import gzip
from itertools import count

import pytest
from support.hubs import BEES, ON_BEES, address, hub, pdf, stored
from support.providers import MODELS
from support.site import Reply, in_turn, redirect

HUB = f"<html><body><h1>Hive notes</h1>{hub(*ON_BEES, name='Hive notes')}</body></html>"
ARTICLE = (
    f"<html><title>{ON_BEES[0]}</title><body><main><h1>{ON_BEES[0]}</h1>"
    f"<p>{'Count the mites on a board before you treat the hive. ' * 9}</p></main></body></html>"
)
FEED = f"<rss version='2.0'><channel><item><link>{address(ON_BEES[0])}</link></item><item><li"
BAD = {
    "challenge": "<title>Just a moment...</title><p>Enable JavaScript and cookies",
    "robot": "<p>Please verify you are a human.<a href=https://cdn.example/a>Why?</a>",
    "slow down": "<title>Zu viele Anfragen</title><p>Bitte später erneut versuchen.",
    "maintenance": "<h1>メンテナンス中</h1><p>しばらくお待ちください。",
    "plain text": Reply("Too many requests", headers={"Content-Type": "text/plain"}),
    "blank": "<html><body></body></html>",
    "empty": Reply(b"", headers={"Content-Type": "application/octet-stream"}),
    "cut markup": HUB[: HUB.index("</ul>") - 90],
    "cut gzip": Reply(gzip.compress(HUB.encode())[:-40], headers={"Content-Encoding": "gzip"}),
    "cut feed": FEED,
    "cut pdf": Reply(pdf([(18, "Mites")])[:-200]),
    "sent home": redirect("/"),
    "status 503": Reply(status=503),
}
LOGINS = [
    "<h1>Members</h1><form><input name=u><input type=password></form>",
    "<h1>Mites</h1><p>They came.<p>This post is for paid subscribers",
]
TABLES = {"collect": "collect_sources", "classify": "classify_candidates"}
each_phase = pytest.mark.parametrize("phase", TABLES)


def run(workspace, phase, **options):
    return getattr(workspace, phase)(topic=BEES, attempts=2, backoff=1, **options)


def without_errors(workspace):
    return [row | {"error": None} for row in workspace.links(relevancy=0)]


@each_phase
def test_a_bad_page_is_retried_reported_and_fetched_by_the_next_run(site, workspace, phase):
    site.pages = {f"/{n}": page for n, page in enumerate(BAD.values())}
    workspace.add([site.url + path for path in site.pages], phase=phase)
    site.pages["/"] = HUB
    first = run(workspace, phase)
    assert (first.complete, first.done, first.errors, first.links) == (False, 0, len(BAD), 0)
    assert {site.paths.count(f"/{n}") for n in range(len(BAD))} == {2}
    assert {row["status"] for row in stored(workspace, TABLES[phase])} == {"scrape_error"}
    assert {row["summary"] for row in workspace.links()} <= {None}
    site.pages = dict.fromkeys(site.pages, HUB if phase == "collect" else ARTICLE)
    second = run(workspace, phase)
    assert (second.complete, second.done, run(workspace, phase).done) == (True, len(BAD), 0)


@each_phase
def test_a_bad_page_never_replaces_a_good_copy(site, each_workspace, phase):
    unknown = "<html><body><h1>Tafadhali subiri</h1><p>Rudi baadaye.</p></body></html>"
    site.pages = {"/": "<html><h1>Home</h1></html>", "/a": HUB if phase == "collect" else ARTICLE}
    each_workspace.add(f"{site.url}/a", phase=phase)
    run(each_workspace, phase)
    good = without_errors(each_workspace), stored(each_workspace, TABLES[phase])[0]["data"]
    for page in [*BAD.values(), *LOGINS, unknown, Reply(status=403)]:
        site.pages["/a"] = page
        assert not run(each_workspace, phase, refresh=True).complete, page
        (row,) = stored(each_workspace, TABLES[phase])
        assert (without_errors(each_workspace), row["data"]) == good


def test_a_page_that_is_bad_only_once_costs_nothing(site, workspace):
    site.pages["/a"] = in_turn(BAD["blank"], HUB)
    workspace.add(f"{site.url}/a")
    assert (run(workspace, "collect").complete, len(workspace.links())) == (True, len(ON_BEES))


@pytest.mark.parametrize("login", LOGINS)
def test_a_login_leaves_a_hub_unread_but_is_a_dead_end_for_a_link(site, workspace, login):
    site.fallback = login
    workspace.add(f"{site.url}/hub")
    workspace.add(f"{site.url}/work", phase="classify")
    assert (run(workspace, "collect").complete, run(workspace, "classify").complete) == (
        False,
        True,
    )
    assert stored(workspace, "collect_sources")[0]["data"]["kind"] == "blocked_content"
    status = workspace.collect_status()
    assert status["sources"]["blocked"] == [f"{site.url}/hub"]
    assert status["candidates"]["blocked"] == [f"{site.url}/work"]


@each_phase
def test_a_notice_in_unknown_words_is_taken_back_when_it_comes_again(site, workspace, phase):
    ids = count(7001)
    site.fallback = lambda request: (
        f"<html><title>Subiri</title><body><p>Rudi baadaye. Ombi {next(ids)}. "
        "<a href=https://works.example/h>Msaada wa honey bee hives</a></p></body></html>"
    )
    workspace.add([f"{site.url}/{name}" for name in "abc"], phase=phase)
    done = run(workspace, phase, workers=1)
    assert (done.complete, done.done, done.errors, done.links) == (False, 0, 3, 0)
    assert {row["data"] for row in stored(workspace, TABLES[phase])} == {None}
    assert stored(workspace, "collect_links") == []


def test_pages_that_stay_bad_do_not_use_up_the_limit(site, workspace):
    site.pages = {"/bad": BAD["blank"], "/good": HUB}
    workspace.add([site.url + path for path in site.pages])
    assert [run(workspace, "collect", limit=1).done for _ in range(2)] == [0, 1]


def test_a_host_that_asks_for_a_long_wait_leaves_its_pages_to_do(site, other_site, workspace):
    site.pages["/a"], other_site.fallback = Reply(status=429, headers={"Retry-After": "9000"}), HUB
    workspace.add([f"{site.url}/a", f"{site.url}/b", f"{other_site.url}/c"])
    done = run(workspace, "collect", workers=1)
    assert (done.complete, done.done, site.paths) == (False, 1, ["/a"])
    assert "Retry-After" in done.warnings[0]
    assert run(workspace, "collect").errors == 2


def test_a_hub_that_only_the_model_sees_to_be_blocked_is_not_stored(provider, site, workspace):
    site.fallback = hub(ON_BEES[0])
    provider.answers({"kind": "blocked_content", "comments": "A paywall."})
    workspace.add(f"{site.url}/a")
    done = run(workspace, "collect", model=MODELS["openai"])
    assert (done.complete, done.done, done.errors) == (False, 0, 1)


def test_a_shell_that_scripts_leave_empty_is_blank(site, workspace, chromium):
    site.fallback = "<html><body><div id=app></div><script>1</script></body></html>"
    workspace.add(f"{site.url}/a")
    assert "it is blank" in run(workspace, "collect").warnings[0]

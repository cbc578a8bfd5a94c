"""A crawl with a key, a cookie, a header or a login, as its user and as someone else."""

import re
from types import SimpleNamespace

import pytest
from support.assistant import assistant
from support.server import Client, served
from support.site import Reply
from support.venue import marked, page

from gleanery import UsageError, Workspace
from gleanery.core.urls.secrets import find_secrets
from gleanery.workspace.users import UserWorkspace

KEY = "s3cretvalue99"
LISTS = ("/api/crawl/jobs", "/api/jobs", "/api/extracted/events", "/crawl", "/jobs", "/review", "/")


def serve_members(site):
    """A site that repeats whatever it is given in its links, as sites with keys do."""

    def answer(request):
        if not (KEY in request.path + str(request.headers) or "Authorization" in request.headers):
            return marked("Open Day") if request.path == "/" else Reply(status=404)
        if request.path.startswith("/hush-night"):
            return marked("Hush Night", url=f"{site.url}/book?k={KEY}")
        return page("Hush Members", "", f"/hush-night?k={KEY}")

    site.fallback = answer


@pytest.fixture
def team(site, location, loopback_allowed):
    serve_members(site)
    with Workspace.open(location) as workspace:
        tokens = {name: workspace.create_token(name)["token"] for name in ("ines", "bo")}
    with served(location, login=True) as server:
        clients = {name: Client(server.url, token) for name, token in tokens.items()}
        yield SimpleNamespace(tokens=tokens, url=server.url, **clients)


def test_a_crawl_with_a_key_is_hidden_until_its_entities_are_shared(site, team):
    seed = f"{site.url}/?api_key={KEY}"
    job = team.ines.run("/crawl/start", seed_url=seed)
    assert (job["complete"], job["result"]["pages"], job["result"]["entities"]) == (True, 2, {})
    assert team.ines.read("/pages", url=seed)["title"] == "Hush Members"
    for path in LISTS:
        seen = team.bo.get(path)
        assert seen.status_code == 200
        assert not re.search(f"{KEY}|(?i:hush)|{job['id']}", seen.text), path

    def refused_to_bo():
        for name in (job["id"], "latest"):
            for path in ("/api/crawl/jobs/{}", "/api/crawl/jobs/{}/pages", "/api/jobs/{}/log"):
                assert team.bo.get(path.format(name)).status_code == 404
            assert team.bo.get(f"/crawl/{name}").status_code == 404
            assert team.bo.delete(f"/api/crawl/jobs/{name}").status_code == 404
            team.bo.act(f"/crawl/jobs/{name}/extract", 404, share=True)
            team.bo.act(f"/jobs/{name}/retry", 404)
        assert team.bo.get("/api/pages", params={"url": seed}).status_code == 404
        for name in (seed, "latest"):
            found = team.bo.get("/api/extracted/events", params={"crawl_job_id": name})
            assert found.status_code == 404

    refused_to_bo()
    assert "`share`" in team.ines.act(f"/crawl/jobs/{job['id']}/extract", 422)["detail"]
    assert team.ines.run(f"/crawl/jobs/{job['id']}/extract", share=True)["complete"]
    refused_to_bo()
    (event,) = team.bo.read("/extracted/events")["items"]
    assert (event["title"], event["page_url"]) == ("Hush Night", f"{site.url}/hush-night?k=HIDDEN")
    team.bo.act("/extracted/bulk-approve-by-page", crawl_job_id=job["id"])
    assert team.bo.read("/jobs")["total"] == 0
    for path in (*LISTS, "/review?job=all", "/golden", "/api/golden/events", "/api/audit"):
        assert KEY not in team.bo.get(path).text, path
    with assistant(team.url, team.tokens["bo"]) as bo:
        assert "There is no" in bo.refusal("get_job", job_id=job["id"])


@pytest.mark.parametrize(
    "given", [{"cookies": {"member": KEY}}, {"headers": {"X-Member": KEY}}, {"login": "ines:pw@"}]
)
def test_a_members_page_and_the_public_page_of_its_address_stay_apart(
    site, loopback_allowed, each_workspace, given
):
    serve_members(site)
    ines, bo = (UserWorkspace(each_workspace, name) for name in ("ines", "bo"))
    options = {name: value for name, value in given.items() if name != "login"}
    bo.crawl(site.url)
    ines.crawl(site.url.replace("//", "//" + given.get("login", "")), share=True, **options)
    assert (ines.page(site.url)["title"], bo.page(site.url)["title"]) == (
        "Hush Members",
        "Open Day",
    )
    assert [len(user.crawls()) for user in (ines, bo, each_workspace)] == [2, 1, 1]
    assert bo.crawl(site.url).reused == 1
    assert {one["title"]: one["vanished_at"] for one in bo.entities()} == {
        "Open Day": None,
        "Hush Night": None,
    }


def test_a_users_own_copy_gives_way_only_to_their_own_later_crawl(
    site, loopback_allowed, each_workspace
):
    serve_members(site)
    ines, bo = (UserWorkspace(each_workspace, name) for name in ("ines", "bo"))
    ines.crawl(site.url, cookies={"member": KEY})
    bo.crawl(site.url)
    assert [user.page(site.url)["title"] for user in (ines, bo)] == ["Hush Members", "Open Day"]
    ines.crawl(site.url)
    assert ines.page(site.url)["title"] == "Open Day"


def test_a_private_crawl_reuses_its_own_pages_and_is_shared_once(site, workspace):
    serve_members(site)
    first, second = (workspace.crawl(site.url, cookies={"member": KEY}) for _ in range(2))
    assert (first.warnings[0].code, second.reused, workspace.entities()) == ("crawl_private", 2, [])
    with pytest.raises(UsageError, match="`share`"):
        workspace.extract("latest")
    assert workspace.extract("latest", share=True).entities == {"events": 1}
    assert workspace.extract("latest", again=True).entities == {"events": 1}
    assert workspace.crawls("latest")[0]["warnings"] == []
    assert KEY not in str(workspace.entities())


def test_a_preferred_language_is_no_credential(site, workspace):
    serve_members(site)
    assert workspace.crawl(site.url, headers={"accept-language": "de"}).entities == {"events": 1}


def test_rows_sent_to_review_leave_their_recipes_key_behind(site, workspace):
    names = ("Ada Marr", "Bo Lind", "Cy Okafor", "Di Sato", "Ed Ruiz")
    rows = "".join(f'<li><a href="/{n[:2]}?token={KEY}">{n}</a></li>' for n in names)
    site.pages[f"/?token={KEY}"] = page("Artists", f"<ul>{rows}</ul>")
    run = workspace.scrape(f"{site.url}/?token={KEY}", item_selector="li")
    workspace.import_dataset(
        run.dataset_id, "artists", mapping={"name": "title", "website": "link"}
    )
    workspace.approve(job="latest")
    seen = [workspace.crawls(), workspace.entities(), workspace.golden_records("artists")]
    seen.append(workspace.golden_record(seen[-1][0]["entity_id"]))
    assert (len(seen[1]), KEY in str(seen)) == (5, False)


@pytest.mark.parametrize(
    ("rest", "has_key"),
    [
        ("?apiKey=abc", True),
        ("?pw=tulip", True),
        ("?access_code=Zx81accQ", True),
        ("?accessCode=tulip", True),
        ("?user%5Bpin%5D=4821", True),
        ("?invite=tulip", True),
        ("?invitation-code=4821", True),
        ("?invite=true&postcode=LS14AB&country_code=DE&access=step-free", False),
        ("?key=a1b2c3", True),
        ("?clave=9f8e7d6c5b4a3928", True),
        ("?k=sk_live_xYzAbCdEfGhIjKl", True),
        ("#/app?access_token=abc", True),
        ("share/3fa85f64-5717-4562-b3fc-2c963f66afa6/", True),
        ("cal/9f8e7d6c5b4a39281706f5e4d3c2b1a0/events", True),
        ("?keyword=exhibitions2031&key=jazz&code=DE", False),
        ("?from=20310304T193000&category=summer2031season", False),
        ("?venueId=3fa85f64-5717-4562-b3fc-2c963f66afa6", False),
        ("events/3fa85f64-5717-4562-b3fc-2c963f66afa6", False),
        ("private-view-2031/the-10-best-of-2031", False),
    ],
)
def test_keys_are_told_from_ordinary_parts_of_an_address(rest, has_key):
    assert bool(find_secrets(f"https://kiln.example/{rest}")) == has_key

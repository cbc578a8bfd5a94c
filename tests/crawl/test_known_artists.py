import pytest
from support.venue import page

NAME = "Quiet Machines"
DOUBTFUL = page(
    "Events",
    "".join(
        f"<div><h3>{title}</h3><p>{day} March 2031, 20:00</p></div>"
        for day, title in enumerate((NAME, "Annual Gala", "Spring Fundraiser"), 4)
    ),
)
SURE = page("Spring Concert", f"<p>9 March 2031, doors 20:00</p><p>Line-up: {NAME}, Ada Reyl</p>")


def crawl(workspace, site, *pages, **options):
    site.pages = {f"/events/{number}": html for number, html in enumerate(pages)}
    site.pages["/"] = page("Home", "", *site.pages)
    return workspace.crawl(site.url, sitemaps=False, **options)


def pages_of_the_artist(workspace):
    return sorted(a["page_url"][-1] for a in workspace.entities("artists") if a["name"] == NAME)


def event(workspace):
    return next(one for one in workspace.entities("events") if one["title"] == NAME)


def test_a_doubtful_name_alone_is_no_artist(site, workspace):
    crawl(workspace, site, DOUBTFUL)
    assert (pages_of_the_artist(workspace), event(workspace)["participants"]) == ([], None)


@pytest.mark.parametrize("pages", [(DOUBTFUL, SURE), (SURE, DOUBTFUL)], ids=["before", "after"])
def test_another_page_settles_it_in_either_order(site, each_workspace, pages):
    crawl(each_workspace, site, *pages)
    assert pages_of_the_artist(each_workspace) == ["0", "1"]
    assert event(each_workspace)["participants"] == [NAME]


def test_extracting_again_changes_nothing(site, workspace):
    crawl(workspace, site, DOUBTFUL, SURE)
    before = [*workspace.entities()]
    workspace.extract("latest")
    workspace.extract("latest", again=True)
    assert [*workspace.entities()] == before


def test_an_approved_artist_settles_it_on_a_page_that_has_not_changed(site, workspace):
    site.pages = {"/sure": SURE, "/events": DOUBTFUL}
    workspace.crawl(f"{site.url}/events", sitemaps=False)
    workspace.crawl(f"{site.url}/sure", sitemaps=False)
    workspace.crawl(f"{site.url}/events", sitemaps=False)
    assert event(workspace)["participants"] is None
    workspace.approve([a["id"] for a in workspace.entities("artists") if a["name"] == NAME])
    workspace.extract("latest")
    assert event(workspace)["participants"] == [NAME]


def test_a_rule_approves_an_event_only_once_its_participants_are_settled(site, workspace):
    workspace.add_review_rule("events", min_confidence=0)
    crawl(workspace, site, DOUBTFUL, SURE)
    found = event(workspace)
    assert (found["review_status"], found["changed_since_review"]) == ("approved", False)
    assert found["participants"] == [NAME]

import pytest

from gleanery.html.boilerplate import is_link_boilerplate, is_site_frame, mark_navigation
from gleanery.html.document import Document


def verdicts(classes, role=""):
    """Whether a block is dropped when looking for entities, for links, and for a page's status."""
    html = f'<div class="{classes}" role="{role}"><a href="/a">Visit</a></div>'
    html += f"<p>{'Some text. ' * 20}</p>"
    tree = Document(html, "https://example.org/").tree
    block = tree.root.children[0]
    return (
        mark_navigation(tree)[block.index],
        is_link_boilerplate(block.node, block.attributes, tree.root.length),
        is_site_frame(block.node, block.attributes),
    )


@pytest.mark.parametrize("name", ["nav", "mega-menu", "primary-navigation", "nav-links"])
def test_all_readers_know_a_menu_by_the_same_names(name):
    assert verdicts(name) == (True, True, True)


def test_a_sidebar_may_hold_facts_about_an_entity():
    assert verdicts("sidebar") == (False, True, True)


def test_the_dishes_on_a_menu_are_content():
    assert verdicts("menu-item") == (False, True, False)


def test_a_name_that_only_mentions_a_part_does_not_count():
    assert verdicts("has-sidebar") == (False, False, False)


@pytest.mark.parametrize("role", ["navigation", "search", "contentinfo"])
def test_all_readers_know_a_part_by_its_role(role):
    assert verdicts("box", role) == (True, True, True)


@pytest.mark.parametrize("name", ["tag-cookies", "category-consent"])
def test_a_post_about_cookies_is_no_cookie_banner(name):
    assert verdicts(f"post {name}") == (False, False, False)
    assert verdicts(f"{name} cookie-banner") == (True, True, True)

"""Which parts of a link are tokens, and which name the item."""

import hashlib

import pytest

from gleanery.core.urls.link_tokens import NamedLink, find_tokens, may_have_tokens, without_tokens


def sighted(form, fetch, *, named=True, order=range(12)):
    def random(*seed):
        return hashlib.sha256(repr(seed).encode()).hexdigest()

    return [
        NamedLink(
            f"Item {n}" if named else "Untitled",
            "https://example.org"
            + form.format(
                n=n,
                slug="-".join(["blue", "old", "jug"][: n % 3 + 1]) + "s" * n,
                folders="a/" * (n % 3),
                fetch=fetch,
                word=["spring", "autumn"][fetch],
                session=random(fetch)[:12],
                own=random(fetch, n)[:24],
                serial=1000 + 100 * fetch + n,
                place=place,
            ),
        )
        for place, n in enumerate(order)
    ]


def keys(sightings, places):
    return [without_tokens(url, places) for _, url in sightings]


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    "form",
    [
        "/item/{n}?qid=179850{fetch}",
        "/item/{n}?s={word}",
        "/item?id={n}&sig={own}&expires=17985000{fetch}",
        "/item?{session}={own}&id={n}",
        "/item/{n}?{session}",
        "/item/{n};jsessionid={session}?view=full",
        "/(S({session}))/item.aspx?id={n}",
        "/r/{own}/item/{n}",
        "/{folders}{slug}/{own}",
        "/item/{slug}-{own}.html",
        "/item/{n}#{session}",
    ],
)
def test_a_token_is_left_out_and_the_items_stay_apart(form, named):
    before, after = (sighted(form, fetch, named=named) for fetch in (0, 1))
    places = find_tokens(before, after)
    assert keys(before, places) == keys(after, places)
    assert len(set(keys(after, places))) == 12
    assert may_have_tokens([url for _, url in before])


@pytest.mark.parametrize(
    "form",
    [
        "/item?id={serial}",
        "/item/{serial}",
        "/item?id={serial}&sid={session}",
        "/item/{n}?date=2025-03-0{fetch}",
        "/202{fetch}/item/{n}",
        "/{word}/item/{n}",
    ],
)
def test_a_part_that_names_the_item_is_kept_though_it_changed_in_every_link(form):
    before, after = (sighted(form, fetch) for fetch in (0, 1))
    places = find_tokens(before, after)
    assert set(keys(before, places)).isdisjoint(keys(after, places))


def test_a_few_links_that_changed_show_no_token():
    before, after = (sighted("/item/{n}?variant={serial}", fetch) for fetch in (0, 1))
    assert find_tokens(before, after[:3] + before[3:]) == ()


def test_a_place_in_the_list_is_a_token_though_few_items_moved():
    form = "/item/{n}?pos={place}"
    swapped = sighted(form, 1, order=[1, 0, *range(2, 12)])
    assert find_tokens(sighted(form, 0), swapped) == ("?pos",)


@pytest.mark.parametrize("form", ["/item/{n}", "/item?id={serial}", "/2025/03/{slug}"])
def test_plain_links_need_no_second_look(form):
    assert not may_have_tokens([url for _, url in sighted(form, 0)])

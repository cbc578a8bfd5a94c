import numpy as np
import pytest
from support.hubs import BEES, ON_BEES, ON_NEITHER, ON_SAILING, SAILING, address

from gleanery import UsageError, score_links
from gleanery.ai.embedding import open_embedder
from gleanery.core.settings import Settings
from gleanery.matching.relevance import ByMeaning


def links(titles):
    return [{"url": address(title), "text": title, "context": title} for title in titles]


@pytest.mark.parametrize(
    ("topic", "relevant", "others"),
    [(BEES, ON_BEES, ON_SAILING), (SAILING, ON_SAILING, ON_BEES), ("bees", ON_BEES, ON_SAILING)],
)
def test_the_threshold_holds_where_all_links_or_none_are_relevant(topic, relevant, others):
    assert min(score_links(links(relevant), topic)) >= 0.3
    assert max(score_links(links(others + ON_NEITHER), topic)) < 0.3


def test_a_score_does_not_depend_on_the_other_links():
    together = score_links(links(ON_BEES + ON_NEITHER * 20), BEES)
    assert together[:5] == [score_links(links([title]), BEES)[0] for title in ON_BEES]


def test_a_link_with_no_text_is_scored_by_its_address():
    bees, taxes = score_links(
        [{"url": f"https://a.example/{s}"} for s in ("honey-bees", "tax")], BEES
    )
    assert bees > 0.3 > taxes


def test_a_model_whose_cosines_all_run_high_gives_the_same_verdicts():
    embedder = open_embedder(Settings())

    def squeezed(texts):
        return np.hstack([embedder.embed(texts) * 0.5, np.full((len(texts), 1), 0.75**0.5)])

    scores = ByMeaning(BEES, squeezed).scores(ON_BEES + ON_NEITHER)
    assert [score >= 0.3 for score in scores] == [True] * 5 + [False] * 5


def test_without_the_embedder_words_decide_and_a_warning_says_so(monkeypatch):
    monkeypatch.setenv("GLEANERY_EMBEDDER", "./missing")
    with pytest.warns(UserWarning, match="words alone"):
        mites, rates = score_links(links([ON_BEES[0], ON_NEITHER[0]]), BEES)
    assert mites > 0.3 > rates


@pytest.mark.parametrize(
    ("given", "topic", "message"),
    [
        ([], " ", "must be a sentence"),
        ("https://a.example", BEES, "list of dicts"),
        (["https://a.example"], BEES, "Link 0 is not a dict"),
        ([{"text": 7}], BEES, "text of link 0"),
        ([{"href": "https://a.example"}], BEES, "has no url"),
    ],
)
def test_wrong_arguments_are_named(given, topic, message):
    with pytest.raises(UsageError, match=message):
        score_links(given, topic)

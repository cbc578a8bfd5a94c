"""Gathers a page's candidates, gives each its probability, and keeps the artists among them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from functools import cache
from typing import NamedTuple

from gleanery.extract.entities.artists.lineups import Lineups
from gleanery.extract.entities.artists.names import name_features, personal
from gleanery.extract.entities.artists.profiles import (
    find_life_years,
    find_marked_subjects,
    find_owners,
    find_subject,
)
from gleanery.extract.entities.artists.prose import find_in_prose
from gleanery.extract.entities.artists.setting import NameMention, Setting, Show
from gleanery.extract.entities.artists.titles import find_in_markup, find_in_titles
from gleanery.extract.entities.drafts import Draft
from gleanery.extract.entities.markup import PageMarkup
from gleanery.extract.entities.page import TextPage
from gleanery.extract.entities.vocabulary import name_key
from gleanery.extract.weights import Features, LinearModel

MODEL = LinearModel.load(__package__, "weights.toml")
MIN_PROBABILITY = 0.5
SURE_VENUE = 0.9
"""A venue this probable is no artist. A less probable one yields to a more probable artist."""
_MIN_POSSIBLE, _MIN_SURE = 0.05, 0.8
_KNOWN_ODDS = 20
"""How much likelier a name is an artist's if it is known as one. Set by judgement."""
_PEER_ODDS, _MIN_PEERS = 4, 3
"""The same, if all of a list's other names are sure. It is as much less likely if none is."""


class ArtistNames(NamedTuple):
    """The keys of a page's names, as the page alone judges them."""

    sure: frozenset[str] = frozenset()
    doubtful: frozenset[str] = frozenset()


class Candidates:
    """Every place where the page may name an artist, with its features."""

    def __init__(
        self, page: TextPage, markup: PageMarkup, events: list[Draft], venues: list[Draft]
    ) -> None:
        self.setting = setting = Setting(page, events)
        lineups = Lineups(setting)
        self.speakers = lineups.speakers
        # Where several give one name, the first has the last word on its spelling and values.
        self.mentions = [
            *find_marked_subjects(setting, markup),
            *(mention for show in setting.shows for mention in find_in_markup(show)),
            *find_subject(setting),
            *find_in_titles(setting),
            *lineups.mentions,
            *find_in_prose(setting),
            *find_owners(setting),
        ]
        hosts = (*(v.name for v in venues), *(s.events[0].text("location") for s in setting.shows))
        self._venues = {name_key(name) for name in hosts}
        self.venue_probabilities = {name_key(venue.name): venue.confidence for venue in venues}
        self._site = {name_key(m.name) for m in self.mentions if "owner" in m.features}
        own_menu, host_menu = setting.menu
        is_in_host = any(m.features.get("owner_in_host") for m in self.mentions)
        self._is_own_site = own_menu > (not is_in_host) and not host_menu
        self._repeats = Counter(m.name for m in lineups.mentions if m.show)
        marked = (m for m in self.mentions if "marked" in m.features)
        self._marked = {m.show for m in marked if not m.features.get("marked_as_title")}
        self._with_lineup = {m.show for m in lineups.mentions if _is_in_lineup(m.features)}
        # An exhibition's title and the line beside it are the artist and the show, in either order.
        self._rivals: dict[tuple[Show | None, bool], float] = {}
        for mention in self.mentions:
            if _is_heading(mention.features):
                side = mention.show, "title" in mention.features
                person = personal(name_features(mention.name, setting.language))
                self._rivals[side] = max(person, self._rivals.get(side, 0))
        self._echoes = cache(setting.echoes)
        for mention in self.mentions:
            mention.features |= self._describe(mention)
        self.mentions = [m for m in self.mentions if not _is_site_in_text(m.features)]

    def _describe(self, mention: NameMention) -> Features:
        setting, name, own = self.setting, mention.name, mention.features
        key, form = name_key(name), name_features(name, setting.language)
        shared = {"is_venue": key in self._venues}
        if "marked" in own and not own.get(
            "marked_as_title"
        ):  # the site says so, whatever the name
            return shared | {"occasion_word": form["occasion_word"]}
        if "owner" in own:
            shared = {"owner_is_venue": key in self._venues}
            return {
                **form,
                **shared,
                "owner_is_person": personal(form),
                "owner_trades": setting.trade,
            }
        page, event = setting.subjects, mention.show.features if mention.show else {}
        music, art = event.get("music", 0), event.get("art", 0 if event else page.art)
        is_title, person = "title" in own, personal(form)
        # On a stage any words may be a name. Elsewhere it has to look like one.
        stage = max(music, page.music * (1 - event.get("other", 0)) * (1 - art))
        is_billed = any(map(own.get, ("after_label", "under_label", "artist_link", "subject")))
        is_off_topic = setting.is_off_topic and not own.get("time_slot")
        is_late = event.get("night") or (event.get("evening") and setting.sells_tickets)
        features = {
            **form,
            **shared,
            **self._echoes(name),
            "is_site": (key in self._site or setting.is_site(key)) and not self._is_own_site,
            "off_topic": is_off_topic,
            "off_topic_unbilled": is_off_topic and not is_billed,
            "trading_site": setting.trade * (not mention.show or event["undated"]),
            "music_page": page.music,
            "music_event": music,
            "person_in_art": art * person,
            "no_person_off_stage": (1 - stage) * (1 - person) * (not is_billed),
            "other_event": event.get("other", 0) * (not is_billed),
            "no_culture": (1 - max(music, art, page.music, page.art))
            * (not (is_billed or is_late)),
            "undated_event": event.get("undated", 0) * (not is_billed),
            "ordinary_in_lineup": form["ordinary_words"]
            * max(is_billed, own.get("in_run", 0) * stage),
            "beside_marked": bool(mention.show) and mention.show in self._marked,
            "on_artists_site": self._is_own_site and key not in self._site,
            "on_profile": setting.is_profile and "subject" not in own,
        }
        if mention.show and _is_heading(own):
            rival = self._rivals.get((mention.show, not is_title), 0)
            is_open = rival > 0 and "title_start" not in own
            features["rival_personal"] = is_open * (1 - stage) * (rival - person / 2)
        if is_title:
            # Three names in a title are its line-up, and no party's brand.
            is_leading = ("title_whole" in own or "title_start" in own) and not own["title_list"]
            features["title_of_other_event"] = event["other"]
            for time in ("evening", "night", "daytime", "repeated"):
                features[f"title_{time}"] = is_leading and event[time] * (1 - person)
            features["title_above_lineup"] = is_leading and mention.show in self._with_lineup
            features["title_beside_marked"] = is_leading and features["beside_marked"] * (
                1 - person
            )
            features["title_later_person"] = not is_leading and person
        elif "line" in own:
            features["line_on_stage"] = stage * max(own.get("below_title", 0), own.get("in_run", 0))
            features["line_with_style"] = form["style_word"] and not is_billed
            features["beside_programme"] = len(setting.shows) > 2 and not (
                mention.show or is_billed
            )
            features["beside_venue"] = name_key(mention.source.partition(",")[0]) in self._venues
            features["line_at_night"] = event.get("night", 0)
            features["line_repeated"] = self._repeats[name] > 2
        return features


class PageArtists:
    """The artists of a page. It also sets each event's performers, so that the two agree.

    `known` has the keys of names that are artists elsewhere, which settles a doubt about them.
    """

    def __init__(self, candidates: Candidates, known: Set[str] = frozenset()) -> None:
        probabilities = weigh_mentions(candidates.mentions, MODEL)
        pairs = zip(candidates.mentions, probabilities, strict=True)
        scored = [(mention, name_key(mention.name), p) for mention, p in pairs]
        best: dict[str, float] = {}
        for _, key, probability in scored:
            best[key] = max(probability, best.get(key, 0))
        for key, probability in candidates.venue_probabilities.items():
            if key in best and probability >= min(best[key], SURE_VENUE):
                best[key] = 0
        self.names = ArtistNames(
            sure=frozenset(key for key, p in best.items() if p >= _MIN_SURE),
            doubtful=frozenset(key for key, p in best.items() if _MIN_POSSIBLE <= p < _MIN_SURE),
        )
        for key in self.names.doubtful & known:
            best[key] = _multiply_odds(best[key], _KNOWN_ODDS)
        # An artist's weaker mentions count too: they say at which further events she appears.
        kept = [m for m, key, p in scored if best[key] >= MIN_PROBABILITY and p >= _MIN_POSSIBLE]
        drafts = (_make_draft(mention, best[name_key(mention.name)]) for mention in kept)
        self.drafts = _drop_repeats(drafts)
        _set_performers(candidates, kept)


def weigh_mentions(mentions: Sequence[NameMention], model: LinearModel) -> list[float]:
    """The probability of each: by its own features, then by how the rest of its list fares."""
    alone = [model.probability(mention.features) for mention in mentions]
    lists: defaultdict[int | None, dict[str, float]] = defaultdict(dict)
    for mention, probability in zip(mentions, alone, strict=True):
        lists[mention.peers][mention.name] = probability
    totals = {peers: sum(names.values()) for peers, names in lists.items()}
    weighed = []
    for mention, probability in zip(mentions, alone, strict=True):
        names = lists[mention.peers]
        if mention.peers is not None and len(names) > _MIN_PEERS:
            share = (totals[mention.peers] - names[mention.name]) / (len(names) - 1)
            probability = _multiply_odds(probability, _PEER_ODDS ** (2 * share - 1))
        weighed.append(probability)
    return weighed


def _multiply_odds(probability: float, factor: float) -> float:
    return factor * probability / (1 + (factor - 1) * probability)


def _is_site_in_text(features: Features) -> bool:
    """A festival or a promoter names itself all over its pages, and is no act."""
    is_in_text = "line" in features or "prose_of_the_past" in features
    return is_in_text and bool(features.get("is_site"))


def _is_heading(features: Features) -> bool:
    return any(map(features.get, ("title_whole", "title_start", "below_title", "above_title")))


def _is_in_lineup(features: Features) -> bool:
    return bool(features.get("run_below_title") or features.get("under_label"))


def _make_draft(mention: NameMention, probability: float) -> Draft:
    is_alone = "line" in mention.features and not mention.features.get("among_names")
    life = find_life_years(mention.source if is_alone else f"({mention.note})")
    props = life | mention.props | {"name": mention.name}
    return Draft(("Person",), props, mention.method, probability, mention.source)


def _drop_repeats(drafts: Iterable[Draft]) -> list[Draft]:
    """A later mention of a name is only worth cleaning if it tells more than the name."""
    seen: set[str] = set()
    kept = []
    for draft in drafts:
        if name_key(draft.name) not in seen or len(draft.props) > 1:
            kept.append(draft)
        seen.add(name_key(draft.name))
    return kept


def _set_performers(candidates: Candidates, artists: list[NameMention]) -> None:
    """Those who speak at an event take part in it too, though they are not artists."""
    language = candidates.setting.language
    speakers = [m for m in candidates.speakers if personal(name_features(m.name, language))]
    names: dict[object, dict[str, str]] = {show: {} for show in candidates.setting.shows}
    spellings: dict[str, str] = {}
    for mention in (*artists, *speakers):
        key = name_key(mention.name)
        spelling = spellings.setdefault(key, mention.name)
        if mention.show:
            names[mention.show][key] = spelling
    for show in candidates.setting.shows:
        for event in show.events:
            event.props.pop("performers", None)
            event.props["performer"] = list(names[show].values())

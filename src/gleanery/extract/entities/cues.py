"""Words by which pages, in several languages, tell what a text or an element is."""

import re
from functools import lru_cache

from gleanery.core.text import fold_words
from gleanery.html.tree import Element, split_words


@lru_cache(maxsize=16384)
def plain(text: str) -> str:
    """Words in lower case, without accents or punctuation. All the cues are written this way."""
    return " ".join(fold_words(text))


def name_key(text: str) -> str:
    """Equal for names that differ only in case, accents, punctuation or a leading "The"."""
    return plain(text).removeprefix("the ").replace(" ", "") or text


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def any_of(patterns: str) -> re.Pattern[str]:
    """Matches any of the patterns as whole words. `_` stands for a space."""
    return re.compile(rf"\b(?:{'|'.join(patterns.split()).replace('_', ' ')})\b")


def name_words(element: Element) -> tuple[str, ...]:
    """The words of the element's own classes and properties."""
    return _name_words(element.marks) if element.marks else ()


@lru_cache(maxsize=4096)
def _name_words(marks: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word for mark in marks[:12] for word in split_words(mark.rpartition("=")[2][:80]))


EVENTS = any_of(
    r"""events?\w* \w*veranstaltung\w* \w*termine? \w*kalender \w*kalendarium calend[ae]r\w*
    calendrier agenda \w*program\w* spielplan \w*konzert\w* concert\w* conciertos? gigs? shows
    showtimes? whats_?on what_s_on upcoming exhibit\w* \w*ausstellung\w* expos? exposi\w+
    tentoonstelling\w* mostr[ae] utstall\w+ udstilling\w* utstilling\w* wystaw\w* vystav\w*
    nayttely\w* evenement\w* evenemang\w* arrangement\w* tapahtum\w* wydarzeni\w* akce koncert\w*
    konsert\w* schedule screenings? performances? spectacles? spettacol\w+ espectacul\w+ seances?
    sess(?:ao|oes|ions?) cartelera repertoire? repertuar voorstelling\w* vorstellung\w* activit\w+
    actividad\w* festival\w* workshops? webinars? meetings? lectures? tour_?dates on_view saison
    stagione temporada line_?up vernissage"""
)
NEWS = any_of(
    r"""news\w* blog\w* press\w* forums?\w* threads? topics? actualites? noticias? notizie nieuws
    nyheter aktuelles nachrichten meldungen aktualnosci articles? stories reviews? changelog
    releases? opinions? jobs? podcasts? episodes? minutes publications? magazine?"""
)
TICKETS = any_of(
    r"""\w*tickets? sold_out book_now rsvp doors admission free_entry karten ausverkauft einlass
    eintritt vvk abendkasse billets? billetterie reserver reservation entradas? biglietti
    ingressos? ingresso bilhetes? kaarten uitverkocht biljett\w* billetter liput bilety vstupenky
    ical add_to_calendar google_calendar all_ages presale venue"""
)
EXHIBITIONS = any_of(
    r"""exhibit\w* \w*ausstellung\w* expos? exposi\w+ tentoonstelling\w* mostr[ae] utstall\w+
    udstilling\w* utstilling\w* wystaw\w* vystav\w* on_view galler\w+ galeri\w+ \w*museu?m?s?
    musee museo kunst\w+"""
)
MUSIC = any_of(
    r"""\w*konzert\w* concert\w* conciertos? koncert\w* konsert\w* gigs? live_music bands? djs?
    support doors einlass headliners? tour jazz rock punk indie metal hip_?hop folk techno
    special_guests? album vvk comedy"""
)
VENUES = any_of(
    r"""\w*galler(?:y|ies|ia|i|iet)\w* \w*galeri[aej]\w* \w*muse(?:um|ums|et|e|o|u) muzeum
    kunst(?:halle|haus|verein|raum|hal|huis) konsthall\w*
    \w*theat(?:er|re)\w* teatr[oe]? \w*teater\w*
    divadlo \w*[ck]lubb? \w*kino\w* cinemas? cine cinemat\w+ \w*filmhaus filmhuis librar(?:y|ies)
    \w*bibliot\w+ mediatheque \w*halle? arena stadium auditori\w+ opera?n? \w*philharmoni\w+
    \w*buhne cent(?:er|re|ro|rum) \w*zentrum kultur\w+ \w*haus playhouse ballroom lounge tavern
    pub bar
    cafe saloon \w*podium schouwburg fondation fondazione fundacion fundacao institute? palais
    palazzo palace pavill?ion church kirche cathedral chapel eglise venue academy bowl
    amphitheat\w+ coliseum fabrik maison casa espace espacio espaco sala salle park gardens?"""
)
CULTURE = any_of(
    r"""\w*galler\w+ \w*galeri\w+ \w*muse(?:um|ums|et|e|o|u) muzeum kunst\w+ konsthall\w* arts?
    \w*theat(?:er|re)\w* teatr[oe]? \w*teater\w* divadlo \w*kino\w* cine\w* opera?n?
    \w*philharmoni\w+ \w*buhne [ck]ultur\w+ playhouse ballroom \w*podium schouwburg"""
)
ROOMS = re.compile(
    r"(?:(?:the|main|great|grand|grande|gran|small|little|large|big|upper|lower|east|west|north"
    r"|south|front|back|lecture|concert|recital|meeting|community|reading|gro(?:ss|t)e[rs]?"
    r"|kleine?[rs]?|petite?|im) )*"
    r"(?:\w*(?:saal|zaal|buhne|raum|foyer|halle|keller|garten|salen)|auditori\w+|stage|hall|house"
    r"|studio|lobby|club|bar|cafe|lounge|garden|courtyard|terrace|rooftop|basement|atrium|wiese"
    r"|galler(?:y|ies)|theat(?:er|re)|cinema|kino|screen|scene|salle|sala|upstairs|downstairs"
    r"|library|museum|haus|space|shop)(?: \w{1,2}| one| two| three| principale?| grande)?"
    r"|.*\b(?:room|floor|level|etage|stock|og|eg)\b.{0,12}|(?:sala|salle|saal|zaal|raum) .*"
)
NOWHERE = any_of(
    r"online virtual\w* zoom livestream webinar tba tbc tbd various multiple offsite off_site"
)

_STREET = re.compile(
    r"\b\d{1,5}[a-z]?,? (?:[\w.'’-]+ ){1,4}(?:st|street|ave|avenue|rd|road|blvd|boulevard|lane"
    r"|drive|way|place|square|plaza|broadway)\b|\b\d{1,4},? (?:rue|avenue|boulevard|place"
    r"|quai|chemin) "
    r"|(?:stra(?:ß|ss)e|str\.|platz|weg|allee|gasse|damm|ufer|straat|gracht|laan|plein|kade|gatan"
    r"|gade|gate|katu) ?\d|\b(?:calle|carrer|via|viale|piazza|corso|rua|av\.|avenida|ul\.|plaza) "
    r"[^\d\n]{3,40}\d",
    re.I,
)

# A text that is made of nothing but these words names no event.
_STOCK_WORDS = words(
    """a about access accessibility add admission age ages all also am an and archive at available
    back below book booking browse buy by cal calendar cancelled canceled category categories
    click closed closing coming contact cost current currently date dates day days detail details
    doors download end ended ends entry event events exhibition exhibitions explore export fast
    featured few filter find for forthcoming free from full future get go google here highlights
    home hours ical ics in info information join just announced last latest learn left less like
    limited link list listing listings load location low map may me month more my new next no now
    of off on only open opening opens or organiser organizer other our out outlook over overview
    page past performance performances pick place postponed presale preview previous price prices
    private program programme programs programming purchase read reception recurring register
    registration related required rescheduled reserve results rsvp s sale save schedule screening
    screenings search season see select selling series session sessions share show showing showings
    shows showtimes sign sold soon start starts the this ticket tickets time times to today
    tomorrow tonight top up upcoming us venue view visit waitlist website week weekend welcome what
    whats when where with you your concerts gigs agenda tba tbc tbd until through am pm
    ab abgesagt abendkasse ak aktuell aktuelle aktuelles alle anmeldung archiv ausstellung
    ausstellungen ausverkauft beginn bis datum demnachst der die das einlass eintritt erfahren
    eroffnung finissage frei geschlossen heute hier im infos informationen jetzt kalender karten
    kaufen kommende konzerte laufzeit lesen mehr morgen nachste ort preis premiere programm
    restkarten ruckblick ruhetag spielplan startseite teilen termin termine ubersicht uhr uhrzeit um
    und unsere veranstaltung veranstaltungen veranstaltungsort vergangene verlegt vernissage
    verschoben vom von vorschau vorstellung vorstellungen vorverkauf vvk wann weitere weiterlesen
    weiter wo zeit zum zur offnungszeiten einzelausstellung spielzeit
    impressum kontakt datenschutz uberblick anfahrt besuch ihr adresse anschrift address faq
    accueil acheter annule au billets billetterie complet cours de du en et evenement evenements
    exposition expositions gratuit horaire horaires la le les libre entree lieu lire passees plus
    pratiques prochainement prochains programmation reporte reservation reserver saison savoir
    seance seances spectacles suite tarif tarifs tous venir voir
    actividades actuales agotadas agotado cartelera comprar del el entrada entradas evento eventos
    exposicion exposiciones fecha fechas gratis hora horario inauguracion informacion leer lugar
    mas precio programacion proximas proximos sesion sesiones ver
    acquista biglietti corso dal al data dove eventi il inaugurazione ingresso leggi libero luogo
    di mostra mostre orari orario ore piu programma prossimi quando scopri tutto
    bilhetes esgotado exposicao exposicoes ingressos local mais programacao saiba sessao sessoes
    aanvang bestel evenementen kaarten koop lees locatie meer nu tentoonstelling tentoonstellingen
    te tijd uitverkocht uur van verwacht zien binnenkort
    biljetter billetter evenemang kalendarium kommande kop kob kjop las les mer mere liput osta
    lisaa lue tapahtumat bilety bilet kup wiecej wydarzenia vstupenky koupit vice akce kl klo"""
)
_FILLERS = words(
    """para per pour voor fur des della dos das nos nuestra nostri onze nadchodzace najblizsze
    kommer aktuella tulevat nejblizsi prossime proximo prochaines nachsten"""
)
_KINDS = words(
    """concert konzert concierto concerto party club film cinema kino talk talks lecture vortrag
    lesung workshop workshops tour tours fuhrung theatre theater teatro dance tanz danse music musik
    musique musica live comedy family kids festival opera oper jazz rock pop classical klassik
    literature literatur art kunst performance special online adults teens children schauspiel"""
)


def is_stock(text: str) -> bool:
    """Whether it is a label, a button or a section's heading, which any page might have."""
    return all(word in _STOCK_WORDS or word.isdigit() for word in plain(text).split())


def is_section(text: str) -> bool:
    """Whether it only heads a programme, as "Upcoming concerts" does."""
    key = plain(text)
    return bool(EVENTS.search(key)) and all(
        word in _STOCK_WORDS or word in _FILLERS or word.isdigit() or EVENTS.fullmatch(word)
        for word in key.split()
    )


def is_placeholder(name: str) -> bool:
    """Whether it is what a template writes where it has no name."""
    return is_stock(name) or plain(name) in ("organization", "person", "admin", "various artists")


def has_stock_word(key: str) -> bool:
    """`key` is `plain`. Short words are let off, since Al, Di and Ben are names too."""
    return any(len(w) > 3 or w == "the" for w in {*key.split()} & (_STOCK_WORDS | _KINDS))


def is_address(text: str) -> bool:
    return len(text) < 200 and any(map(str.isdigit, text)) and bool(_STREET.search(text))


def is_kind(text: str) -> bool:
    """Whether it only says what sort of event this is."""
    return all(word in _KINDS or word in _STOCK_WORDS for word in plain(text).split())

"""Tells menu, share and subscription links, by their URL and text, from what a page offers."""

import re

import ada_url

from gleanery.core.urls import same_site

_SHARING = re.compile(
    r"(?:twitter|x)\.com/(?:intent/|share\b|home\?status)|facebook\.com/(?:sharer|share\.php|dialog/)"
    r"|linkedin\.com/(?:shareArticle|sharing/|cws/share)|reddit\.com/submit|pinterest\.\w+/pin/create"
    r"|ycombinator\.com/submitlink|(?:t|telegram)\.me/share|wa\.me/\?|whatsapp\.com/send"
    r"|(?:bsky\.app|threads\.\w+)/intent/|tumblr\.com/(?:share|widgets/share)|getpocket\.com/(?:save|edit)"
    r"|addtoany\.com/|addthis\.com/|/share\?(?:.*&)?(?:url|text|u)=|[?&](?:share=[a-z-]+$|action=share)"
    r"|mail\.google\.com/mail/.*view=cm|calendar\.google\.com/calendar/(?:render|event)",
    re.IGNORECASE,
)
_SUBSCRIBING = re.compile(
    r"/(?:(?:un|re)?subscribe|sign-?up|sign-?in|log-?in|log-?out|wp-login|opt-?out|disable_email"
    r"|(?:email|manage)[-_](?:preferences|subscriptions?))(?:\.\w+|/(?:post|confirm)?)?(?:\?|$)"
    r"|/unsubscribe/|list-manage\.com/(?:profile|about|vcard)|forward-to-friend\d*\.com"
    r"|substack\.com/(?:app|signup|tos|privacy|ccpa|refer|leaderboard)\b|#/portal"
    r"|//(?:www\.)?(?:ko-fi\.com|buymeacoffee\.com|paypal\.me|liberapay\.com|github\.com/sponsors)/",
    re.IGNORECASE,
)
_CALLS = re.compile(
    r"(?:click here to |please )?(?:(?:un)?subscribe|sign[ -]?up|sign[ -]?in|log[ -]?in|share|tweet"
    r"|follow|forward)(?: (?:now|here|today|this|us|me|it|for free|free|this (?:post|page|article"
    r"|e-?mail|issue|story)|(?:to|for|from) (?:our|my|the|this) (?:\w+ )?(?:newsletter|list|feed)"
    r"|for updates|to a friend))?(?: (?:on|via|by) \w+)?"
    r"|(?:view|read|open) (?:this(?: e-?mail| post)? |it )?(?:in (?:your |a |the )?(?:browser|app)"
    r"|online)|(?:manage|update) (?:your )?(?:e-?mail )?(?:preferences|subscriptions?|profile)"
    r"|upgrade to paid|become a (?:paid )?subscriber|leave a comment|get the app|copy link"
    r"|skip to .{1,20}|back to top|powered by .{1,25}|privacy policy|cookie (?:policy|settings)"
    r"|terms of (?:use|service)|(?:newsletter )?abonnieren|abmelden|teilen|partager|compartir"
    r"|s['’]abonner|se désabonner|suscribirse"
)
_MENU_WORDS = re.compile(
    r"home(?: ?page)?|about(?: us| me)?|contact(?: us| me)?|archives?|search|menu|privacy|terms|faq"
    r"|imprint|impressum|datenschutz|kontakt|startseite|accueil|inicio|sitemap|help|rss|atom|feed"
    r"|(?:next|prev|previous|older|newer|first|last)(?: (?:page|posts?|entries|issue))?|back|top"
    r"|blog|news|careers|donate|register|permalink|edit|reply|print|tags|categories|\d{1,3}"
    r"|(?:\d+|no) comments?|comments|"
)
_SITE_INDEX = re.compile(
    r"/(?:tags?|categor(?:y|ies)|authors?|page|label)/[^/]+/?$|/(?:feed|rss)/?$"
)
_NETWORKS = re.compile(
    r"twitter|x|facebook|instagram|linkedin|youtube|mastodon|bluesky|tiktok|threads|pinterest"
    r"|discord|telegram|github|patreon|"
)
_PROFILE = re.compile(r"/(?:(?:company|in|channel|c|user|profile|invite)/)?[^/]*/?")
_BADGES = re.compile(
    r"//(?:awesome\.re|(?:img\.)?shields\.io|travis-ci\.\w+|codecov\.io|coveralls\.io)/"
    r"|//github\.com/[^/]+/[^/]+/(?:stargazers|watchers|forks|network|actions|graphs)(?:/|$)"
)
_NOT_READING = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|css|ics)$", re.IGNORECASE)


def is_chore(url: str, text: str, page: str) -> bool:
    """Whether the link shares, subscribes, asks for money or shows a picture."""
    words, parts = _bare(text), ada_url.URL(url)
    if _SHARING.search(url) or _SUBSCRIBING.search(url) or _CALLS.fullmatch(words):
        return True
    if _NOT_READING.search(parts.pathname) or _BADGES.search(url):
        return True
    return same_site(url, page) and bool(_SITE_INDEX.search(parts.pathname))


def is_menu_entry(url: str, text: str, page: str) -> bool:
    """Whether the link, if no sentence holds it, leads round the site or to one of its profiles."""
    words, parts = _bare(text), ada_url.URL(url)
    if same_site(url, page):
        is_home = parts.pathname == "/" and not parts.search and parts.host in page
        return bool(words and _MENU_WORDS.fullmatch(words)) or is_home
    network = parts.hostname.removeprefix("www.").partition(".")[0].replace("bsky", "bluesky")
    is_profile = _NETWORKS.fullmatch(network) and _PROFILE.fullmatch(parts.pathname)
    return bool(is_profile and not parts.search and _NETWORKS.fullmatch(words))


def _bare(text: str) -> str:
    return re.sub(r"^\W+|\W+$", "", text[:80].lower())

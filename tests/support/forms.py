"""Sites with a search form or a login, as frameworks build them."""

import secrets
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl, quote, urlsplit

from support.catalogue import card, page, work
from support.site import Reply, redirect

PASSWORD = "tr0ub4dor &3+é"
WORKS = range(1, 25)
ARTIST, OTHER_ARTIST = work(1)["artist"], work(2)["artist"]


def sent(request, encoding="utf-8"):
    """The fields of a request's query and body."""
    text = f"{urlsplit(request.path).query}&{request.body.decode()}"
    return dict(parse_qsl(text, keep_blank_values=True, encoding=encoding))


def cookie(request, name):
    morsel = SimpleCookie(request.headers.get("Cookie", "")).get(name)
    return morsel and morsel.value


def works_by(artist):
    return [n for n in WORKS if artist in work(n)["artist"]]


def titles_by(artist):
    return [work(n)["title"] for n in works_by(artist)]


def results(artist, number, size=2):
    """The cards of one page of a search, and whether more follow."""
    found = works_by(artist)
    shown = "".join(map(card, found[(number - 1) * size : number * size]))
    return f'<div id="works">{shown}</div>', number * size < len(found)


def route(site, handlers):
    """Answer by path, whatever the query."""
    missing = Reply("Not here", 404)
    site.fallback = lambda r: handlers.get(urlsplit(r.path).path, lambda r: missing)(r)
    return handlers


LOGIN_FORM = """<form method="post" action="{action}"><input type="hidden" name="csrf" value="t0k">
<label>User <input name="user"></label><label>Password <input type="password" name="pw"></label>
<button>Sign in</button></form>"""


class Members:
    """A listing at /list for the user `ada`. A session lasts for `lifetime` pages."""

    def __init__(self, site, lifetime=1000, when_closed=None):
        self.site, self.lifetime, self.url = site, lifetime, f"{site.url}/list"
        self.password, self.form = PASSWORD, LOGIN_FORM.format(action="")
        self.sessions, self.attempts = {}, []
        self.when_closed = when_closed or (lambda r: redirect(f"/login?next={quote(r.path)}"))
        self.handlers = route(site, {"/login": self.login, "/list": self.guarded(self.listing)})

    def login(self, request):
        if not request.body:
            return page(self.form)
        fields = sent(request)
        self.attempts.append(fields.get("pw"))
        if (fields.get("user"), fields.get("pw"), fields["csrf"]) != ("ada", self.password, "t0k"):
            return page(f"<p>The password {fields.get('pw')} is incorrect.</p>{self.form}")
        return Reply(status=303, headers={"Location": "/welcome", **self.start_session()})

    def start_session(self):
        self.sessions[key := secrets.token_hex(8)] = self.lifetime
        return {"Set-Cookie": f"sid={key}; Path=/; HttpOnly"}

    def guarded(self, handler):
        def answer(request):
            if self.sessions.get(key := cookie(request, "sid"), 0) <= 0:
                return self.when_closed(request)
            self.sessions[key] -= 1
            return handler(request)

        return answer

    def listing(self, request):
        number = int(sent(request).get("page", 1))
        shown, has_more = results("", number, size=4)
        link = f'<a rel="next" href="/list?page={number + 1}">Next</a>' if has_more else ""
        return page(f'<a href="/logout">Sign out</a>{shown}{link}')

from gleanery import read_entities

NAMES = ["Ada Reyl", "Bo van Dijk", "Céline Okoro", "Dev Malhotra", "SUPERKOLLEKTIV"]
JOBS = """name = "jobs"
schema_org = "JobPosting"
[fields.title]
[fields.company]
schema_org = "hiringOrganization"
[fields.salary]
kind = "number"
"""


def read(path, title, body, **more):
    html = f"<html lang=en><title>{title} | Weir Gallery</title><body>{body}</body></html>"
    return read_entities(
        html, f"https://weirgallery.example{path}", fetched_at="2027-02-20", **more
    )


def test_a_roster_gives_its_artists_and_the_footer_the_gallery():
    roster = "".join(f"<li><a href=/artists/{n}>{name}</a>" for n, name in enumerate(NAMES))
    footer = "<footer>4 Weir Street<br>Leeds LS1 4AB <a href=tel:+441130000000>Call</a></footer>"
    found = read(
        "/artists", "Artists", f"<nav><a href=/>Our Story</a></nav><ul>{roster}</ul>{footer}"
    )
    assert [artist["name"] for artist in found["artists"]] == NAMES
    (gallery,) = found["galleries"]
    assert (gallery["name"], gallery["phone"]) == ("Weir Gallery", "+441130000000")
    assert gallery["address"].startswith("4 Weir Street, Leeds LS1 4AB")


def test_an_artists_page_gives_her_life_and_links():
    bio = "Ada Reyl (b. 1971, Lyon) casts the rooms of her childhood in salt, " * 2 + "and waits."
    links = "<a href=https://adareyl.example>Site</a> <a href=https://instagram.com/reyl>IG</a>"
    body = f"<main><h1>Ada Reyl</h1><p>{bio}</p>{links}</main>"
    (artist,) = read("/artists/ada-reyl", "Ada Reyl", body)["artists"]
    assert (artist["name"], artist["birth_year"], artist["bio"]) == ("Ada Reyl", 1971, bio)
    assert artist["website"].startswith("https://adareyl.example")
    assert artist["socials"] == ["https://instagram.com/reyl"]


def test_exhibitions_name_their_artists_and_take_place_at_the_gallery():
    shows = ["Ada Reyl: Salt", "Low Water by Dev Malhotra", "New Paintings"]
    body = "".join(f"<div><h3>{show}</h3><p>4 March – 2 May 2027</p></div>" for show in shows)
    found = read("/exhibitions", "Exhibitions", body)
    assert [artist["name"] for artist in found["artists"]] == ["Ada Reyl", "Dev Malhotra"]
    assert {event["venue_name"] for event in found["events"]} == {"Weir Gallery"}


def test_another_type_is_read_from_markup_columns_and_labels(tmp_path):
    (tmp_path / "jobs.toml").write_text(JOBS)
    rows = [("Baker", "Crumb", 31000), ("Welder", "Arc Ltd", 42000), ("Clerk", "Ledger", 28000)]
    cells = "".join(f"<tr><td><a href=/{t}>{t}</a><td>{c}<td>£{s:,}" for t, c, s in rows)
    marked = '{"@type": "JobPosting", "title": "Baker", "hiringOrganization": {"name": "Crumb"}}'

    def jobs(body):
        found = read("/work", "Work", body, types="jobs.toml")["jobs"]
        return [(job["title"], job["company"], job["salary"]) for job in found]

    assert jobs(f"<table><tr><th>Title<th>Company<th>Salary{cells}</table>") == rows
    assert jobs("<h1>Baker</h1><dl><dt>Company<dd>Crumb<dt>Salary<dd>31000</dl>") == rows[:1]
    assert jobs(f"<script type=application/ld+json>{marked}</script>") == [("Baker", "Crumb", None)]
    assert jobs("<h1>Our story</h1><p>We began in a shed.</p>") == []


def test_two_artists_of_one_name_with_other_birth_years_stay_apart():
    names = ["Ana Roig (b. 1950)", "Jo Lindqvist", "Ana Roig (b. 1988)", "Ilse Varga", "Ana Roig"]
    names += ["Pia Holm", "Omar Diallo"]
    html = f"<h1>Artists</h1><ul>{''.join(f'<li>{name}</li>' for name in names)}</ul>"
    artists = read_entities(html, "https://kiln.example/artists")["artists"]
    assert [a["birth_year"] for a in artists if a["name"] == "Ana Roig"] == [1950, 1988]

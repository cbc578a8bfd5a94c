"""Topics with labelled links, from Debian's index of packages: `apt-cache dumpavail`.

A package's home page is the link, its name the text, and its summary the context. Debian's
maintainers chose each package's section, and that is the label.
"""

import random
import re
from typing import NamedTuple

# Each section's topic, and the sections that are easily taken for it.
_TOPICS = {
    "hamradio": ("Amateur radio: transceivers, digital modes, logging and antennas.", "comm sound"),
    "electronics": ("Electronics design: circuits, simulation, FPGAs and boards.", "math devel"),
    "games": ("Computer games of every genre, and the tools to play them.", "x11 graphics"),
    "sound": ("Audio and music: playing, recording, editing and synthesis.", "graphics x11"),
    "fonts": ("Fonts and typefaces", "tex text"),
    "mail": ("Email: clients, servers, spam filtering and mailing lists.", "net web"),
    "math": ("Mathematics software: algebra, numerical methods, proofs and plots.", "electronics"),
    "video": ("Video and television: players, editors, encoders and subtitles.", "sound x11"),
    "database": ("Databases", "admin web"),
    "vcs": ("Version control: Git and other systems that track changes to code.", "devel admin"),
    "graphics": ("Images and graphics: photos, drawing, 3D models and viewers.", "sound x11"),
    "tex": ("I want tools for typesetting documents with TeX and LaTeX.", "text fonts"),
    "otherosfs": ("Emulators, and the disks and file systems of other computers.", "admin games"),
    "net": ("Computer networks: protocols, servers, diagnosis and chat.", "admin utils"),
}
_FAR = "science games mail fonts sound vcs database math".split()
_EACH = 60
_PART_OF_ANOTHER = re.compile(r"^lib|-(?:data|doc|dev|common|dbg)$")


class Case(NamedTuple):
    name: str
    topic: str
    links: list[dict[str, str]]
    relevant: list[bool]


def cases_in(index: str) -> list[Case]:
    """A third of each case's links are relevant, a third are near, and a third are far."""
    links, chance = _links_by_section(index), random.Random(1)
    cases = []
    for name, (topic, neighbours) in _TOPICS.items():
        near = neighbours.split()
        far = [section for section in _FAR if section != name and section not in near]
        pools = [[link for s in sections for link in links[s]] for sections in ([name], near, far)]
        count = min(_EACH, *map(len, pools))
        drawn = [link for pool in pools for link in chance.sample(pool, count)]
        cases.append(Case(name, topic, drawn, [n < count for n in range(len(drawn))]))
    return cases


def _links_by_section(index: str) -> dict[str, list[dict[str, str]]]:
    packages = (dict(re.findall(r"^([\w-]+): (.*)", b, re.M)) for b in index.split("\n\n"))
    by_page: dict[str, dict[str, str]] = {}
    for package in sorted(packages, key=lambda package: package.get("Package", "")):
        if "Homepage" in package and not _PART_OF_ANOTHER.search(package["Package"]):
            by_page.setdefault(package["Homepage"], package)
    links: dict[str, list[dict[str, str]]] = {}
    for url, package in by_page.items():
        link = {"url": url, "text": package["Package"], "context": package["Description"]}
        links.setdefault(package["Section"], []).append(link)
    return links

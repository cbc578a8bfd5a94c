"""Compares what was read from a page with its labels."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import mean

NAMED = {"artists": "artist F1", "galleries": "gallery F1"}


@dataclass
class Tally:
    """An event is a title on a day, however many showings it has."""

    right: int = 0
    missed: int = 0
    invented: int = 0
    times: list[bool] = field(default_factory=list)
    names: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add(self, labels: dict, found: dict) -> list[str]:
        """Count a page, and return its faults in words."""
        faults = self._add_events(labels, found.get("events", []))
        for kind in NAMED:
            if labels[kind] is not None:
                read = [entity["name"] for entity in found.get(kind, [])]
                faults += self._add_names(kind, labels[kind], read)
        return faults

    def figures(self) -> dict[str, tuple[float | None, str]]:
        """Each figure, or None if nothing bears on it, with what it rests on."""
        counts = f"{self.right} right, {self.missed} missed, {self.invented} invented"
        return {
            "event F1": (_f1(self.right, self.missed + self.invented), counts),
            "start time right": _mean(self.times, "events"),
            **{figure: _mean(self.names[kind], "pages") for kind, figure in NAMED.items()},
        }

    def _add_events(self, labels: dict, events: list[dict]) -> list[str]:
        read, written = defaultdict(set), {}
        for event in events:
            if start := str(event.get("start_ts") or ""):
                key = name_key(event["title"]), start[:10]
                read[key].add(start[11:16])
                written[key] = event["title"]
        wanted = defaultdict(set)
        for event in labels["events"]:
            titles = (event["title"], *event.get("aliases", []))
            wanted[titles, event["start"][:10]].add(event["start"][11:16])

        faults = []
        for (titles, day), times in wanted.items():
            keys = [(name_key(title), day) for title in titles]
            given = next((read.pop(key) for key in keys if key in read), None)
            if given is None:
                self.missed += 1
                faults.append(f"missed: {day} {titles[0]!r}")
                continue
            self.right += 1
            if times != {""}:
                self.times.append(given <= times)
                if not given <= times:
                    faults.append(f"time: {day} {titles[0]!r} {sorted(given)}, not {sorted(times)}")
        optional = set(map(name_key, labels["optional_events"]))
        invented = [key for key in read if key[0] not in optional]
        self.invented += len(invented)
        return faults + [f"invented: {key[1]} {written[key]!r}" for key in invented]

    def _add_names(self, kind: str, labelled: list[str], read: list[str]) -> list[str]:
        wanted, given = ({name_key(name): name for name in names} for names in (labelled, read))
        faults = [f"{kind} lacks {name!r}" for key, name in wanted.items() if key not in given]
        faults += [f"{kind} adds {name!r}" for key, name in given.items() if key not in wanted]
        if wanted or given:
            self.names[kind].append(_f1(len(wanted.keys() & given.keys()), len(faults)))
        return faults


def name_key(name: str) -> str:
    """Case, accents, punctuation and a leading "The" make no difference."""
    plain = unicodedata.normalize("NFKD", name.casefold().removeprefix("the "))
    return "".join(filter(str.isalnum, plain))


def _f1(right: int, wrong: int) -> float | None:
    return right / (right + wrong / 2) if right or wrong else None


def _mean(values: list, unit: str) -> tuple[float | None, str]:
    return mean(values) if values else None, f"{len(values)} {unit}"

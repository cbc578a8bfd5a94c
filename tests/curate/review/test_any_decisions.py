"""Random curation, checked against a plain model of what was decided."""

import copy
import shutil
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from support.curation import link, new_job, read

from gleanery import ConflictError, UsageError, Workspace

COUNT = 6
anyone = st.integers(0, COUNT - 1)
a_pair = st.sets(anyone, min_size=2, max_size=2).map(frozenset)


def joined(pairs):
    """For each entity, all that the pairs join it to."""
    group = {n: frozenset([n]) for n in range(COUNT)}
    for a, b in pairs:
        group |= dict.fromkeys(group[a] | group[b], group[a] | group[b])
    return group


class Curation(RuleBasedStateMachine):
    template = None

    @initialize()
    def start(self):
        self.folder = Path(tempfile.mkdtemp())
        if Curation.template is None:
            Workspace.open(self.folder / "w.db").close()
            Curation.template = (self.folder / "w.db").read_bytes()
        (self.folder / "w.db").write_bytes(Curation.template)
        self.workspace = Workspace.open(self.folder / "w.db")
        self.job = new_job(self.workspace)
        self.ids = [self.extract(n, "First.")[0] for n in range(COUNT)]
        self.workspace.approve(self.ids[1:])
        self.read_bios = ["First."] * COUNT
        self.decided = {
            "status": ["pending_review"] + ["approved"] * (COUNT - 1),
            "edits": {},
            "pairs": {},
        }
        self.history = []

    def teardown(self):
        if hasattr(self, "workspace"):
            self.workspace.close()
            shutil.rmtree(self.folder)

    def extract(self, n, bio):
        records = [{"name": f"Artist {n}", "bio": bio}] if bio else []
        return read(self.workspace, *records, page=f"https://north.example/{n}", job=self.job)

    def link(self, pair):
        return link(self.workspace, *(self.ids[n] for n in pair))

    def pairs_that_are(self, *states):
        return [pair for pair, state in self.decided["pairs"].items() if state in states]

    def is_approved(self, members):
        return all(self.decided["status"][n] == "approved" for n in members)

    def would_contradict(self, merges=(), dismissals=()):
        group = joined([*self.pairs_that_are("marked", "published"), *merges])
        return any(b in group[a] for a, b in [*self.pairs_that_are("dismissed"), *dismissals])

    def attempt(self, work, refused=False):
        """Whether the decision changed anything. It is refused if and only if the model says so."""
        before = (copy.deepcopy(self.decided), self.golden_ids())
        try:
            outcome = work()
        except ConflictError:
            assert refused
            return False
        assert not refused
        if outcome["action_id"] is not None:
            self.history.append(before)
        return outcome["action_id"] is not None

    def golden_ids(self):
        return {e["id"]: e["golden_id"] for e in self.workspace.entities(status="approved")}

    def stored_pairs(self):
        found = {}
        for decision in ("merged", "dismissed"):
            for pair in self.workspace.pairs(decision=decision):
                ends = frozenset(self.ids.index(pair[f"source_{end}_id"]) for end in "ab")
                merged = "published" if pair["committed"] else "marked"
                found[ends] = merged if decision == "merged" else decision
        return found

    @rule(n=anyone, verb=st.sampled_from(["approve", "approve", "reject"]))
    def review(self, n, verb):
        self.attempt(lambda: getattr(self.workspace, verb)(self.ids[n]))
        self.decided["status"][n] = "approved" if verb == "approve" else "rejected"

    @rule(n=anyone, bio=st.sampled_from(["Edited.", "Edited at some length.", None]))
    def edit(self, n, bio):
        self.attempt(lambda: self.workspace.edit(self.ids[n], {"bio": bio}))
        self.decided["edits"][n] = bio

    @rule(n=anyone, bio=st.sampled_from(["First.", "Read once more.", None]))
    def extract_again(self, n, bio):
        assert self.extract(n, bio) == [self.ids[n]] * bool(bio)
        self.read_bios[n] = bio or self.read_bios[n]

    @rule(pair=a_pair, publish=st.booleans())
    def merge(self, pair, publish):
        state, link_id = self.decided["pairs"].get(pair), self.link(pair)
        refused = self.would_contradict([pair]) or not (state or self.is_approved(pair))
        if self.attempt(lambda: self.workspace.merge(link_id, commit=publish), refused):
            self.decided["pairs"][pair] = "published" if publish else "marked"

    @rule(pair=a_pair)
    def dismiss(self, pair):
        link_id, refused = self.link(pair), self.would_contradict(dismissals=[pair])
        if self.attempt(lambda: self.workspace.dismiss(link_id), refused):
            self.decided["pairs"][pair] = "dismissed"

    @rule(pairs=st.lists(a_pair, min_size=1, max_size=4))
    def merge_in_bulk(self, pairs):
        for pair in pairs:
            self.link(pair)
        self.attempt(lambda: self.workspace.merge_above(0.4, commit=True))
        now = self.stored_pairs()
        assert self.decided["pairs"].items() <= now.items()
        self.decided["pairs"] = now

    @rule()
    def commit(self):
        self.attempt(self.workspace.commit)
        self.decided["pairs"] |= dict.fromkeys(self.pairs_that_are("marked"), "published")

    @precondition(lambda self: self.pairs_that_are("published"))
    @rule(data=st.data())
    def split(self, data):
        n = min(data.draw(st.sampled_from(self.pairs_that_are("published"))))
        cluster = joined(self.pairs_that_are("published"))[n]
        leaving = data.draw(st.frozensets(st.sampled_from(sorted(cluster))))
        before = (copy.deepcopy(self.decided), self.golden_ids())
        try:
            self.workspace.split(self.ids[n], [self.ids[m] for m in leaving])
        except (UsageError, ConflictError):
            can_part = self.is_approved(cluster) and leaving != cluster
            assert not can_part or self.pairs_that_are("marked")
            return
        self.history.append(before)
        now = self.stored_pairs()
        untouched = {p: s for p, s in self.decided["pairs"].items() if not p <= cluster}
        assert untouched.items() <= now.items()
        self.decided["pairs"] = now
        parts = {joined(self.pairs_that_are("published"))[m] for m in cluster}
        assert parts == (
            {leaving, cluster - leaving} if leaving else {frozenset([m]) for m in cluster}
        )

    @precondition(lambda self: self.history)
    @rule()
    def undo(self):
        self.workspace.undo()
        self.decided, golden_ids = self.history.pop()
        assert self.golden_ids() == golden_ids

    @invariant()
    def no_decision_is_lost(self):
        entities = self.workspace.entities()
        assert [entity["id"] for entity in entities] == self.ids
        assert [entity["review_status"] for entity in entities] == self.decided["status"]
        assert [entity["bio"] for entity in entities] == self.bios()
        assert self.stored_pairs() == self.decided["pairs"]

    @invariant()
    def golden_records_part_the_approved_as_decided(self):
        records = self.workspace.golden_records()
        sources = [self.workspace.golden_record(r["entity_id"])["source_ids"] for r in records]
        members = [frozenset(map(self.ids.index, ids)) for ids in sources]
        approved = [n for n in range(COUNT) if self.is_approved([n])]
        assert sorted(n for one in members for n in one) == approved
        group = joined(self.pairs_that_are("published"))
        assert set(members) == {group[n].intersection(approved) for n in approved}
        for record, one in zip(records, members, strict=True):
            assert not any(pair <= one for pair in self.pairs_that_are("dismissed"))
            longest = max(len(self.bios()[n] or "") for n in one)
            assert (len(record["bio"] or ""), record["source_count"]) == (longest, len(one))

    @invariant()
    def only_open_questions_are_asked(self):
        for pair in self.workspace.pairs():
            ends = frozenset(self.ids.index(pair[f"source_{end}_id"]) for end in "ab")
            assert self.is_approved(ends)
            assert not self.would_contradict([ends])
            assert not self.would_contradict(dismissals=[ends])

    def bios(self):
        return [self.decided["edits"].get(n, self.read_bios[n]) for n in range(COUNT)]


TestAnyCuration = Curation.TestCase
TestAnyCuration.settings = settings(
    max_examples=30, stateful_step_count=30, suppress_health_check=list(HealthCheck)
)

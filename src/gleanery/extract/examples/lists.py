"""Picks the list whose items hold the examples, and learns their fields in it."""

import difflib
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain, islice
from math import sqrt

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.core.text import shorten
from gleanery.core.values.context import Context
from gleanery.extract.examples.candidates import (
    Candidate,
    CandidateFinder,
    MatchQuality,
    find_holders,
)
from gleanery.extract.examples.choice import ColumnChoice, choose_columns
from gleanery.extract.examples.matching import Example
from gleanery.extract.listing.analysis import assign_types, learn_list
from gleanery.extract.listing.extraction import (
    URL_PROPERTIES,
    elements_of_rows,
    extract,
    find_listed_records,
)
from gleanery.extract.listing.groups import Group, build_group, find_like_elements
from gleanery.extract.listing.plan import JSON_LD_PREFIX, Field, ListPlan, Roles
from gleanery.extract.listing.ranking import find_likely_groups
from gleanery.extract.listing.selectors import write_item_selector
from gleanery.html.document import Document
from gleanery.html.structured_data import JSON_LD_SELECTOR
from gleanery.html.tree import Element

_MAX_GROUPS = 60
_MAX_OTHER_LISTS = 8
_MIN_COHERENCE = 0.6
_RECORD_FIELDS = 1.8
_MAX_COMPARED_TEXTS = 5000


class ExampleNotFoundError(UsageError):
    """No list of the page has a column with an example's value."""


class ExampleSearch:
    """The search of one page for some examples, each a value by the name of its field."""

    def __init__(self, document: Document, examples: Mapping[str, str], context: Context) -> None:
        self._document = document
        self._context = context
        self._examples = [Example(*example, document, context) for example in examples.items()]
        self._found: dict[ListPlan, dict[Example, list[Candidate]]] = {}

    def choose_list(self, plan: ListPlan | None) -> ListPlan:
        """`plan`, unless another list holds the examples better."""
        if plan and self._worst_match(plan) < MatchQuality.EXCERPT:
            return self._find_inner_list(plan) or plan
        plans = [plan] if plan else []
        for other in islice(self._other_lists(plan), _MAX_OTHER_LISTS):
            if self._is_regular(other):
                plans.append(other)
                if self._worst_match(other) <= MatchQuality.EQUIVALENT:
                    break
        holding = [one for one in plans if self.holds_examples(one)]
        if not holding:
            raise self._explain_absence(plan)
        return min(holding, key=self._worst_match)

    def holds_examples(self, plan: ListPlan) -> bool:
        return all(self._find(plan).values())

    def require_examples(self, plan: ListPlan) -> None:
        if not self.holds_examples(plan):
            raise self._explain_absence(plan)

    def choose_columns(self, plan: ListPlan) -> dict[str, ColumnChoice]:
        """By the name of each example, its column in that list."""
        self.require_examples(plan)
        return choose_columns(self._document, plan, self._find(plan))

    @cached_property
    def _holders(self) -> dict[Example, list[Element]]:
        return {example: find_holders(self._document, example) for example in self._examples}

    def _find(self, plan: ListPlan) -> dict[Example, list[Candidate]]:
        if plan not in self._found:
            finder = CandidateFinder(self._document, plan, self._context)
            self._found[plan] = {one: finder.find(one, held) for one, held in self._holders.items()}
        return self._found[plan]

    def _worst_match(self, plan: ListPlan) -> int:
        missing = max(MatchQuality) + 1
        return max(
            min((c.match for c in own), default=missing) for own in self._find(plan).values()
        )

    def _is_regular(self, plan: ListPlan) -> bool:
        """Whether an example's column is in most items, as it is not among a page's mere parts."""
        columns = chain(*self._find(plan).values())
        return any(one.filled > max(1, len(one.cells) / 2) for one in columns)

    def _holds_all(self, parts: list[Element]) -> bool:
        own = set(parts)
        return all(
            any(not own.isdisjoint(element.with_ancestors()) for element in held)
            for held in self._holders.values()
        )

    @cached_property
    def _likely_groups(self) -> list[Group]:
        groups = find_likely_groups(self._document.tree, _MAX_GROUPS)
        return [group for group in groups if self._may_be_list(group)]

    def _may_be_list(self, group: Group) -> bool:
        is_list = len(group.items) > 1 and group.coherence >= _MIN_COHERENCE
        return is_list and self._holds_all(list(chain(*group.items)))

    def _other_lists(self, main: ListPlan | None) -> Iterator[ListPlan]:
        """The likeliest first, then those too small to be ranked, and last that in JSON-LD."""
        tree, tried = self._document.tree, set()
        parts = set(elements_of_rows(self._document, extract(self._document, main)) if main else ())

        def small_groups() -> Iterator[Group]:
            alike = islice(filter(self._holds_all, find_like_elements(tree)), _MAX_GROUPS)
            groups = filter(self._may_be_list, (build_group(tree, heads) for heads in alike))
            yield from sorted(groups, key=lambda g: -g.information * sqrt(len(g.items)))

        if all(self._holders.values()):
            for group in chain(self._likely_groups, small_groups()):
                is_field = group.field_count < _RECORD_FIELDS and _lies_within(group, parts)
                if not is_field and (heads := tuple(group.heads)) not in tried:
                    tried.add(heads)
                    if plan := self._learn_group(group):
                        yield plan
        if plan := self._learn_json_ld():
            yield plan

    def _learn_group(self, group: Group) -> ListPlan | None:
        selector = write_item_selector(self._document, group.heads)
        return learn_list(self._document, self._context, selector)

    def _learn_json_ld(self) -> ListPlan | None:
        fields = (
            Field(
                name=name,
                type="url" if name in URL_PROPERTIES else "string",
                selector=JSON_LD_SELECTOR,
                attribute=JSON_LD_PREFIX + name,
            )
            for name in dict.fromkeys(chain(*find_listed_records(self._document)))
        )
        plan = ListPlan(JSON_LD_SELECTOR, tuple(fields))
        return assign_types(plan, extract(self._document, plan), self._context)

    def _find_inner_list(self, plan: ListPlan) -> ListPlan | None:
        """The records that the plan's items each have several of, if the examples are in those."""
        roles, found = Roles.of(plan.fields), chain(*self._find(plan).values())
        if any(column.field.name and column.field.name in roles for column in found):
            return None
        rows = extract(self._document, plan)
        parts = set(elements_of_rows(self._document, rows))
        length = sum(part.length for part in parts)
        for group in self._likely_groups:
            are_records = group.field_count >= _RECORD_FIELDS and group.class_agreement >= 0.8
            is_finer = len(group.items) >= 1.5 * len(rows) and group.length >= 0.7 * length
            is_inside = _lies_within(group, parts)
            if are_records and is_finer and is_inside and (inner := self._learn_group(group)):
                own = [[c for c in one if c.field.name] for one in self._find(inner).values()]
                varieties = [len({tuple(cell) for cell in c.cells}) for c in chain(*own)]
                says_more = all(own) and max(varieties) >= 1.5 * len(rows)
                if says_more and self._worst_match(inner) <= MatchQuality.EQUIVALENT:
                    return inner
        return None

    def _explain_absence(self, plan: ListPlan | None) -> ExampleNotFoundError:
        missing = [one for one in self._examples if not (plan and self._find(plan)[one])]
        example = next((one for one in missing if not self._holders[one]), missing[0])
        subject = f"The example of {example.name}, {shorten(example.value, 60)!r},"
        held = self._holders[example]
        around = [e.text for e in held if e.length and example.find_in(e.text)]
        if around and not any(map(example.equals, around)):
            text = shorten(min(around, key=len), 80)
            why = f"is only a part of {text!r}, and no list has such a part in its other items."
        elif around:
            others = " that has the other examples" if len(self._examples) > 1 else ""
            why = f"is on the page, but in no column of a list{others}."
        else:
            nearest = self._find_nearest(example)
            why = "is not on the first page."
            why += f" The nearest text is {shorten(nearest, 80)!r}." if nearest else ""
        return ExampleNotFoundError(Notice(f"{subject} {why}", "example_not_found"))

    def _find_nearest(self, example: Example) -> str | None:
        tree, value = self._document.tree, example.value.lower()
        texts = [leaf.value for leaf in tree.leaves if leaf.length]
        if "/" in value:
            texts += (element.get("href") for element in tree.elements if element.get("href"))
        by_key = {text[: 2 * len(value) + 20].lower(): text for text in texts[:_MAX_COMPARED_TEXTS]}
        nearest = difflib.get_close_matches(value[:200], by_key, n=1, cutoff=0.3)
        return by_key[nearest[0]] if nearest else None


def _lies_within(group: Group, parts: set[Element]) -> bool:
    return all(not parts.isdisjoint(head.ancestors()) for head in group.heads)

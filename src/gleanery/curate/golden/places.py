"""Says in words where within its origin an entity was found."""

from collections.abc import Mapping
from typing import Any


def describe_place(place: Mapping[str, Any]) -> str:
    """Empty for a crawled page, whose URL says it all."""
    if "added_by" in place:
        return f"added by hand by {place['added_by']}"
    if "item_id" in place:
        return f"{place['item_id']} of {place['recipe_name'] or place['dataset_id']}"
    return ", ".join(f"{part} {place[part]}" for part in ("sheet", "row") if part in place)

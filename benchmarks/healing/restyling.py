"""Gives a tree other class names, in one of the styles that sites use."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from benchmarks.healing.markup import Node

UTILITIES = "p px py m mt mb ml gap w h leading rounded order basis".split()


def mapped(node: Node, change: Callable[[Node], Node]) -> Node:
    """The tree with every node changed, children first."""
    return change(
        node.holding(*(c if isinstance(c, str) else mapped(c, change) for c in node.children))
    )


def restyled(tree: Node, style: str, seed: str) -> Node:
    """Elements that shared a class still do, as they would under a new style sheet."""

    def names(old: str) -> list[str]:
        rng = Random(f"{seed}/{old}")
        code = "".join(rng.choices("abcdefghkmnpqrstuvwxyz0123456789", k=6))
        return {
            "semantic": [old],
            "none": [],
            "hashed": [f"css-{code}"],
            "modules": [f"View_{old.split('-')[-1].strip('_')}__{code[:5]}"],  # keeps a hint
            "utility": [f"{name}-{rng.randint(1, 12)}" for name in rng.sample(UTILITIES, 2)],
        }[style]

    return mapped(
        tree, lambda node: replace(node, classes=tuple(n for c in node.classes for n in names(c)))
    )

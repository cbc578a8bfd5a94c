"""Assembles the script that runs in every page and frame, before the page's own."""

import json
from functools import cache

from gleanery.core.word_lists import load_toml, phrase_pattern, read_text, words_in

_PARTS = ("page_view.js", "consent.js", "page_agent.js")


@cache
def agent_script() -> str:
    """The parts share one scope, which the page cannot see into."""
    words = f"const CONSENT_WORDS = {json.dumps(_consent_patterns())};"
    return "\n".join(["(() => {", words, *(read_text(__package__, p) for p in _PARTS), "})();"])


def _consent_patterns() -> dict[str, str]:
    """A label declines only as a whole, so that "Reject and subscribe" is never clicked."""
    lists = load_toml(__package__, "consent.toml")
    one = {name: phrase_pattern(words_in(entry)) for name, entry in lists.items()}
    filler = f"(?:{one['filler']}| )*"
    around = f"(?:{one['filler']}|{one['accept']}| )*"
    only_necessary = (
        f"{one['only']}{around}{one['necessary']}|{one['necessary']}{around}{one['only']}"
    )
    return {
        "topic": one["topic"],
        "decline": f"^(?:{filler}{one['refuse']}{filler}|{around}(?:{only_necessary}){around})$",
        "accept": f"^{filler}{one['accept']}(?: |$)| {one['accept']}$",
    }

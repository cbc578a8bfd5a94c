"""What a call costs, and what counts against the cap where that is not known."""

from collections.abc import Mapping

from gleanery.ai.endpoints import Endpoint
from gleanery.core.protocols import Bill

Rates = tuple[float, float]
"""US dollars for a million tokens in, and out."""

CAUTIOUS_RATES: Rates = (15.0, 75.0)


class Prices:
    def __init__(self, endpoint: Endpoint, stated: Mapping[str, Rates]) -> None:
        self._endpoint = endpoint
        self._stated = stated.get(endpoint.name) or stated.get(endpoint.model)

    def bill(self, input_tokens: int, output_tokens: int) -> Bill:
        cost = self._cost(input_tokens, output_tokens)
        if cost is not None:
            charge = cost
        elif self._endpoint.api == "compatible" and self._endpoint.is_local:
            charge = 0.0
        else:  # the newest models are on no price list, and must not escape the cap
            charge = _at(CAUTIOUS_RATES, input_tokens, output_tokens)
        return Bill(cost, charge, input_tokens, output_tokens)

    def _cost(self, input_tokens: int, output_tokens: int) -> float | None:
        if self._stated:
            return _at(self._stated, input_tokens, output_tokens)
        if self._endpoint.api == "compatible":
            return None
        from genai_prices import Usage, calc_price  # slow to import; it reads a bundled list

        usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
        try:
            listed = calc_price(usage, self._endpoint.model, provider_id=self._endpoint.api)
        except LookupError:
            return None
        return float(listed.total_price)


def _at(rates: Rates, input_tokens: int, output_tokens: int) -> float:
    return (rates[0] * input_tokens + rates[1] * output_tokens) / 1_000_000

"""Gives a command a flag for each field of its verb's options model (see `core/options.py`)."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_origin

from gleanery.cli.options import panel_option, parse_assignments
from gleanery.core.options import OptionField, option_fields

Command = Callable[..., None]


def with_flags(model: type) -> Callable[[Command], Command]:
    """Decorate a command whose parameter `options` stands for the model's flags.

    The command gets their values there, as keyword arguments for the verb.
    """
    fields = option_fields(model)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            options = {field.name: _parse(field, given.pop(field.name)) for field in fields}
            command(**given, options=options)

        parameters: list[inspect.Parameter] = []
        for parameter in inspect.signature(command).parameters.values():
            if parameter.name == "options":
                parameters += map(_parameter, fields)
            else:
                parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return run

    return decorate


def _parameter(field: OptionField) -> inspect.Parameter:
    if get_origin(field.json_type) in (list, dict):
        value_type: Any = list[str]  # the flag may be repeated
    elif field.json_type in (bool, int, float):
        value_type = field.json_type
    else:
        value_type = str  # the verb checks a choice, and words the error
    help = field.option.opposite or field.option.help
    option = panel_option(field.heading, field.option.metavar, help, _flag(field))
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if field.option.opposite else field.default,
        annotation=Annotated[value_type | None, option],
    )


def _flag(field: OptionField) -> str:
    name = field.name.replace("_", "-")
    if field.option.opposite:
        return f"--no-{name}"
    return field.option.flag or f"--{name}"


def _parse(field: OptionField, value: Any) -> Any:
    """The flag's value as the verb takes it."""
    from gleanery.fetch.options import parse_cookies, parse_headers

    if field.option.opposite:
        return not value
    if get_origin(field.json_type) is not dict:
        return value
    if field.name == "headers":
        return parse_headers(value or ())
    if field.name == "cookies":
        return parse_cookies(value or ())
    pairs = parse_assignments(value, f"{_flag(field)} {field.option.metavar}")
    return {name: values[-1] for name, values in pairs.items()}

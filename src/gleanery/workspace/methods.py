"""Makes `Workspace` methods of operations: the functions that take a `WorkspaceContext`."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from gleanery.context import WorkspaceContext
from gleanery.core.options import option_fields
from gleanery.core.text import suggest

P = ParamSpec("P")
R = TypeVar("R")
Options = TypeVar("Options")

_SELF = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)


def method(
    operation: Callable[Concatenate[WorkspaceContext, P], R],
) -> Callable[Concatenate[Any, P], R]:
    """A method that calls the operation with the workspace's context, and has its docstring."""

    @wraps(operation)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return operation(self._context, *args, **kwargs)

    _, *parameters = inspect.signature(operation).parameters.values()
    _set_parameters(call, parameters)
    return call


def method_with_options(
    operation: Callable[[WorkspaceContext, Options], R], model: Callable[P, Options]
) -> Callable[Concatenate[Any, P], R]:
    """A method whose arguments are the fields of an options model, which the operation gets."""
    dataclass: Any = model
    names = [field.name for field in fields(dataclass)]

    @wraps(operation)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> R:
        for name in kwargs:
            if name not in names:
                problem = f"{operation.__name__}() has no argument {name!r}."
                raise TypeError(f"{problem} {suggest(name, names)}")
        return operation(self._context, model(*args, **kwargs))

    described = {field.name: field for field in option_fields(dataclass)}
    parameters = [
        one.replace(annotation=described[name].annotation) if name in described else one
        for name, one in inspect.signature(model).parameters.items()
    ]
    _set_parameters(call, parameters)
    lines = [f"    {name}: {field.option.help}" for name, field in described.items()]
    call.__doc__ = "\n".join([inspect.getdoc(operation) or "", "", "Options:", *lines])
    return call


def _set_parameters(call: Any, parameters: list[inspect.Parameter]) -> None:
    """Show these to `help` and to editors, in place of the operation's own."""
    call.__signature__ = inspect.signature(call).replace(parameters=[_SELF, *parameters])

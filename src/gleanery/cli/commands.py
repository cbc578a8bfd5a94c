"""Makes commands of functions, and groups of commands.

Besides the parameters that Typer knows, a command may have these:

- `session: Session` stands for the flags --json and --db. A `PlainSession` has only --db, and a
  `PagedSession` has --limit and --offset too.
- `name: Annotated[TYPE, Option(...)]` is the flag --name.
- `options: Annotated[Flags, option_fields(Model)]` stands for the flags of an options model (see
  `core/options.py`). It gets their values, as keyword arguments for the verb.
"""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, get_annotations, signature
from typing import Annotated, Any, get_args, get_origin

import typer
from typer.core import TyperGroup

from gleanery.cli.session import parse_assignments
from gleanery.core.errors import UsageError
from gleanery.core.options import Option, OptionField

Command = Callable[..., None]
Flags = dict[str, Any]


class Commands(typer.Typer):
    def command(self, name: str | None = None, **settings: Any) -> Callable[[Any], Any]:
        register = super().command(name, **settings)

        def decorate(function: Command) -> Command:
            register(_adapt_for_typer(function))
            return function

        return decorate

    def list_command(self, function: Command) -> None:
        """Add the command `list`, which a group also runs when it is called alone."""
        command = _adapt_for_typer(function)

        @wraps(command)
        def run_if_alone(**given: Any) -> None:
            if given["context"].invoked_subcommand is None:
                command(**given)
            else:
                _pass_on_db(given["context"])

        super().command("list")(command)
        self.callback(invoke_without_command=True)(run_if_alone)

    def add_group(self, name: str, help: str, *, default: str | None = None) -> "Commands":
        """`default` is the command to run when the first argument is none of the group's."""

        class GroupWithDefault(TyperGroup):
            def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
                is_completing = ctx.resilient_parsing and not args
                is_known = bool(args) and args[0] in (*self.commands, *ctx.help_option_names)
                if default and not (is_known or is_completing):
                    args = [default, *args]
                return super().parse_args(ctx, args)

        group = Commands(help=help, cls=GroupWithDefault)
        self.add_typer(group, name=name)
        return group


def _pass_on_db(context: typer.Context) -> None:
    """Of a group's flags, only --db may stand before a command."""
    context.obj = context.params["db"] or context.obj
    for option in context.command.params:
        if option.name != "db" and context.params[str(option.name)] != option.default:
            command = context.invoked_subcommand
            raise UsageError(f"Write {option.opts[0]} after `{command}`, not before it.")


def _adapt_for_typer(function: Command) -> Command:
    """The function with only parameters that Typer knows."""
    declared = signature(function).parameters
    parameters: list[Parameter] = []
    models: dict[str, list[OptionField]] = {}
    for name, parameter in declared.items():
        match get_args(parameter.annotation):
            case (_, list(fields)):
                models[name] = fields
                parameters += map(_make_model_flag, fields)
            case (value_type, Option() as option):
                parameters.append(_make_flag(name, value_type, parameter.default, option))
            case _ if name != "session":
                parameters.append(parameter.replace(kind=Parameter.KEYWORD_ONLY))
    session: Any = declared["session"].annotation if "session" in declared else object
    shared = [name for owner in session.__mro__ for name in get_annotations(owner)]
    parameters += [signature(session).parameters[name] for name in shared]

    @wraps(function, assigned=("__name__", "__doc__"))
    def run(**given: Any) -> None:
        if shared:
            given["session"] = session(**{name: given.pop(name) for name in shared})
        for name, fields in models.items():
            given[name] = {field.name: _parse(field, given.pop(field.name)) for field in fields}
        function(**given)

    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return run


def _make_flag(name: str, value_type: Any, default: Any, option: Option) -> Parameter:
    dashed = name.replace("_", "-")
    flag = typer.Option(
        f"--no-{dashed}" if option.opposite else option.flag or f"--{dashed}",
        metavar=option.metavar,
        help=option.opposite or option.help,
        rich_help_panel=option.heading,
        show_default=option.heading is None,  # under a heading, the help text gives the default
        parser=_parse_milliseconds if option.metavar == "MS" else None,
    )
    annotation: Any = Annotated[value_type, flag]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _make_model_flag(field: OptionField) -> Parameter:
    if get_origin(field.json_type) in (list, dict):
        value_type: Any = list[str]  # the flag may be repeated
    elif field.json_type in (bool, int, float):
        value_type = field.json_type
    else:
        value_type = str  # the verb checks a choice, and words the error
    default = False if field.option.opposite else field.default
    return _make_flag(field.name, value_type | None, default, field.option)


def _parse_milliseconds(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise typer.BadParameter("Give whole milliseconds: 500 is half a second.") from None


def _parse(field: OptionField, value: Any) -> Any:
    """A flag's value as the verb takes it."""
    if field.option.opposite:
        return not value
    if get_origin(field.json_type) is not dict:
        return value
    if field.name in ("headers", "cookies"):
        from gleanery.fetch.options import parse_cookies, parse_headers

        return (parse_headers if field.name == "headers" else parse_cookies)(value or ())
    pairs = parse_assignments(value, f"{field.option.flag} {field.option.metavar}")
    if field.name == "mapping":  # a field may be filled from several columns
        return pairs
    if field.name == "each":
        return {name: ",".join(values) for name, values in pairs.items()}
    return {name: values[-1] for name, values in pairs.items()}

"""The verbs of entity types, and of tables sent to review."""

from pathlib import Path

from gleanery.core.entities.types import EntityType, read_type, type_text
from gleanery.core.paths import expand_path
from gleanery.curate.imports.formats import FormatHints, parse_decimal_mark
from gleanery.curate.imports.importer import ImportRequest, import_table
from gleanery.curate.imports.mapping import ColumnChoices
from gleanery.curate.imports.sources import load_dataset, load_file
from gleanery.curate.type_changes import add_type
from gleanery.curate.type_store import describe_types, find_type
from gleanery.workspace.base import Base, Json


class Intake(Base):
    def types(self) -> list[Json]:
        """Every entity type's definition, with its `version` and its number of `entities`."""
        with self._database.read() as connection:
            return describe_types(connection)

    def export_type(self, type: str) -> str:
        """The type as TOML, which can be edited and added again."""
        return type_text(self._type(type))

    def add_type(self, path: str | Path) -> Json:
        """Store the type that a TOML file describes. Returns its `version` and the `changes`."""
        entity_type = read_type(expand_path(path))
        with self._database.write() as connection:
            return add_type(connection, entity_type)

    def import_file(
        self,
        path: str | Path,
        type: str | Path,
        *,
        mapping: ColumnChoices | None = None,
        sheet: str | None = None,
        separator: str | None = None,
        encoding: str | None = None,
        header_row: int | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        skip_unfit: bool = False,
        dry_run: bool = False,
    ) -> Json:
        """Send the rows of a CSV, XLSX or JSON file to review, all or none.

        The arguments are the flags of `gleanery import`. `type` is a name, or a `Path` to a type
        file, which is added too.
        """
        request = self._import_request(type, mapping, date_order, decimal, skip_unfit, dry_run)
        origin = load_file(
            expand_path(path),
            request.entity_type,
            sheet=sheet,
            separator=separator,
            encoding=encoding,
            header_row=header_row,
        )
        return import_table(self._database, self._user, origin, request)

    def import_dataset(
        self,
        dataset: str,
        type: str | Path,
        *,
        mapping: ColumnChoices | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        skip_unfit: bool = False,
        dry_run: bool = False,
    ) -> Json:
        """Send a dataset's new and changed rows to review. A recipe stands for its active one."""
        request = self._import_request(type, mapping, date_order, decimal, skip_unfit, dry_run)
        with self._database.read() as connection:
            origin = load_dataset(connection, self._user, dataset)
        return import_table(self._database, self._user, origin, request)

    def _type(self, name: str) -> EntityType:
        with self._database.read() as connection:
            return find_type(connection, name)

    def _import_request(
        self,
        type: str | Path,
        mapping: ColumnChoices | None,
        date_order: str | None,
        decimal: str | None,
        skip_unfit: bool,
        dry_run: bool,
    ) -> ImportRequest:
        # Text never names a file, so that a server can pass on what it is sent.
        entity_type = read_type(expand_path(type)) if isinstance(type, Path) else self._type(type)
        order = self._settings.overridden(date_order=date_order).date_order
        habits = FormatHints(order, parse_decimal_mark(decimal))
        return ImportRequest(
            entity_type, isinstance(type, Path), mapping or {}, habits, skip_unfit, dry_run
        )

"""Options of the commands that read a table from a file."""

from typing import Annotated

from gleanery.cli.options import panelled

READING = "Reading the file"

SheetName = Annotated[str | None, panelled(READING, "NAME", "A workbook's sheet, or a JSON key.")]
Separator = Annotated[str | None, panelled(READING, "CHAR", "A character, tab, space or none.")]
Encoding = Annotated[str | None, panelled(READING, "NAME", "Such as windows-1250 or mac-roman.")]
HeaderRow = Annotated[int | None, panelled(READING, "N", "The header's row; 0 if there is none.")]

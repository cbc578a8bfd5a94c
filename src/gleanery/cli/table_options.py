from gleanery.cli.options import Encoding, HeaderRow, Separator, SheetName  # noqa: F401 moved

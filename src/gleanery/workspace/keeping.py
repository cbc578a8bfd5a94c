"""The verbs that copy a workspace."""

from contextlib import closing
from pathlib import Path

from gleanery.core.errors import UsageError
from gleanery.core.notices import Notice
from gleanery.jobs.outcomes import OnProgress, SimpleProgress
from gleanery.store.backup import back_up, copy_workspace
from gleanery.store.database import Database
from gleanery.workspace.base import Base


class Keeping(Base):
    def backup(self, path: str | Path, *, overwrite: bool = False) -> Path:
        """Copy a SQLite workspace to one file, also while it is in use."""
        if not self._database.is_sqlite:
            raise UsageError(Notice("Back up PostgreSQL with pg_dump.", "backup_of_postgres"))
        if "://" in str(path):
            raise UsageError(Notice("A backup is a file.", "backup_to_url"))
        target = self._writable(path)
        if target.is_dir():
            raise UsageError(f"{target} is a folder. Name a file.")
        if target.exists() and not (overwrite and target.is_file()):
            raise UsageError(Notice(f"{target} exists.", "file_exists"))
        back_up(Path(self._database.name), target)
        return target

    def copy_to(
        self, path_or_url: str | Path, *, on_progress: OnProgress | None = None
    ) -> dict[str, int]:
        """Copy everything into an empty workspace. Returns the number of rows of each table."""

        def report(summary: str, fraction: float) -> None:
            if on_progress:
                on_progress(SimpleProgress(summary, fraction))

        with closing(Database(path_or_url)) as target:
            return copy_workspace(self._database, target, report)

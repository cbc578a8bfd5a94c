"""The verbs of tokens, by which a server knows its users."""

from gleanery.store import tokens
from gleanery.workspace.base import Base, Json


class Accounts(Base):
    def create_token(self, user: str, *, label: str | None = None) -> Json:
        """Make a token for a new or a known user. Its secret, under `token`, is not kept."""
        with self._database.write() as connection:
            return tokens.create_token(connection, user, label)

    def tokens(self) -> list[Json]:
        with self._database.read() as connection:
            return tokens.list_tokens(connection)

    def revoke_token(self, token: str) -> int:
        """Revoke one by its id or its secret, or all those of a user. Returns how many."""
        with self._database.write() as connection:
            return tokens.revoke(connection, token)

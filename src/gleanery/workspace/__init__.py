"""The Workspace: one database, and the verbs that work on it, in a module for each feature."""

from gleanery.workspace.accounts import Accounts
from gleanery.workspace.collecting import Collecting
from gleanery.workspace.crawling import Crawling
from gleanery.workspace.golden import Golden
from gleanery.workspace.intake import Intake
from gleanery.workspace.keeping import Keeping
from gleanery.workspace.review import Review
from gleanery.workspace.scraping import Scraping
from gleanery.workspace.searching import Searching
from gleanery.workspace.similarity import Similarity
from gleanery.workspace.working import Working


class Workspace(
    Scraping,
    Collecting,
    Crawling,
    Intake,
    Review,
    Similarity,
    Golden,
    Searching,
    Working,
    Keeping,
    Accounts,
):
    """Holds recipes, datasets, links, entities and jobs. Get one from `Workspace.open`."""

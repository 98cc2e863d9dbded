"""Where Django looks for models. Each step defines its own."""

from annotations.accounts import models as accounts
from annotations.catalogue import models as catalogue
from annotations.generation import models as generation
from annotations.jobs import models as jobs
from annotations.reports import models as reports
from annotations.studies import models as studies

__all__ = ["accounts", "catalogue", "generation", "jobs", "reports", "studies"]

from annotations.jobs.registry import chore
from annotations.reports.stopping import stop_decided_studies

chore(stop_decided_studies)

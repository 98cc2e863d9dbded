from annotations.jobs.registry import chore, handles
from annotations.studies.exclusion import settle_seats
from annotations.studies.pool import expire_leases
from annotations.studies.preparing import continue_preparing

handles("prepare_study")(continue_preparing)
chore(expire_leases)
chore(settle_seats)

from annotations.jobs.registry import handles
from annotations.publishing.approving import continue_ruling
from annotations.publishing.releases import continue_release

handles("ruling")(continue_ruling)
handles("release")(continue_release)

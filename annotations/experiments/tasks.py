from annotations.experiments.reports import continue_report
from annotations.experiments.splitting import continue_split
from annotations.jobs.registry import handles

handles("split")(continue_split)
handles("ad_report")(continue_report)

from annotations.jobs.registry import handles
from annotations.welcome.sample import continue_sample

handles("sample")(continue_sample)

from annotations.generation.runs import continue_run
from annotations.generation.training import continue_training
from annotations.jobs.registry import handles

handles("generate")(continue_run)
handles("train")(continue_training)

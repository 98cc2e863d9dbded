from annotations.generation.landing_pages import continue_reading
from annotations.generation.runs import continue_run
from annotations.generation.training import continue_training
from annotations.jobs.registry import handles

handles("generate")(continue_run)
handles("landing_pages")(continue_reading)
handles("train")(continue_training)

from annotations.jobs.registry import handles
from annotations.learning.retrainings import continue_retraining

handles("learn")(continue_retraining)

"""The Django app. Each step has its own urls.py and api.py, and may have models.py and tasks.py."""

STEPS = ("accounts", "jobs", "catalogue", "generation", "studies", "reports", "welcome")

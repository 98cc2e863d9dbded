"""Where Django looks for models. Each step defines its own."""

from annotations import import_from_steps

import_from_steps("models")

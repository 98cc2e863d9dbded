"""Statistics as pure functions on arrays. Nothing here imports Django."""

"""From what a model read in a title to the order that a marketer would ship. Imports no torch."""

"""Backbones that write a title piece by piece: ProphetNet, BART, T5 and GPT-2."""

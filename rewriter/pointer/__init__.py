"""The default backbone: a pretrained encoder that labels the words of a title and points at them in order."""

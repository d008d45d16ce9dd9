"""From a question to ranked pages, as a list of stages."""

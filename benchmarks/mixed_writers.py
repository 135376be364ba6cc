"""The development writers whose label covers several hands. Benchmarks give their figures with and without them."""

SEVERAL_HANDS = ("modern/louise-trudelle", "modern/pascal", "medieval/bnf-esp-229")
"""An album, a collection of papers and a glossed text (model-labelled)."""

ALL_WRITERS = "All writers"
LEFT_OUT = {ALL_WRITERS: (), "Without the three labels of several hands": SEVERAL_HANDS}
"""By the heading of the figures."""

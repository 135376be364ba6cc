"""`iiifwr train` and `iiifwr evaluate`, each with a subcommand for marks and one for hands."""

import click

from iiifwr.cli import learn_hands, learn_marks

COMMANDS = [
    click.Group("train", [learn_marks.train, learn_hands.train], help="Train a model on your own labels."),
    click.Group("evaluate", [learn_marks.evaluate, learn_hands.evaluate], help="Measure a model on labelled pages."),
]

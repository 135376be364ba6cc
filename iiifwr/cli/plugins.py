"""`iiifwr plugins`."""

import click

from iiifwr.cli import options
from iiifwr.cli.output import print_json, print_table
from iiifwr.plugin.registry import Plugins


@click.command()
@options.as_json
def plugins(as_json: bool) -> None:
    """List the installed plugins and what they offer."""
    found = Plugins()
    if as_json:
        return print_json(found.installed)
    rows = []
    for plugin in found.installed:
        if plugin.error:
            rows.append((plugin.name, "broken", "", plugin.error))
        for kind, names in plugin.offers.items():
            for name in names:
                thing = found.choose(kind, name)
                summary = thing.get_short_help_str(100) if kind == "commands" else thing.summary
                rows.append((plugin.name, kind.removesuffix("s").replace("_", " "), name, summary))
    return print_table(("plugin", "kind", "name", "what it does"), rows)


COMMANDS = [plugins]

"""Serving a workspace, publishing its books, and managing who may sign in."""

from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from iiifwr.cli import options
from iiifwr.cli.exports import warn_of_citations
from iiifwr.cli.output import plain, print_json, print_table, warn
from iiifwr.cli.signals import stop_on_signals

if TYPE_CHECKING:
    from iiifwr.server.listening import Server
    from iiifwr.store.accounts import Accounts


@click.command()
@options.workspace
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=int, help="The port to listen on; 0 takes a free one.  [default: 8000]")
@click.option("--base-url", metavar="URL", help="The public address, when the server is behind a proxy.")
@click.option("--log-format", type=click.Choice(["text", "json"]), help="json logs every request.")
def serve(folder: Path, **flags: Any) -> None:
    """Serve the workbench, IIIF and the JSON API. A new workspace starts empty.

    The address that it prints signs you in, so keep it to yourself.
    """
    from iiifwr.server.listening import Server
    from iiifwr.threads import one_heap, one_thread_each, short_turns

    one_heap()
    short_turns()
    stop_on_signals()
    workspace = options.opened(folder, create=True, **flags)
    with one_thread_each(), Server(workspace) as server, suppress(KeyboardInterrupt):
        click.echo(plain(f"Serving {workspace.folder} at {address_of(server)} (Ctrl-C stops it)"))
        if server.shared and not workspace.accounts.users():
            click.echo("Only published books show until someone signs in. Add a user with `iiifwr users add NAME`.")
        server.wait()


def address_of(server: Server) -> str:
    """The address to print. It signs the owner in, unless this is a shared server that prints to a log."""
    return f"{server.url}/" if server.shared and not sys.stdout.isatty() else server.owner_url


@click.command()
@click.argument("books", metavar="[BOOK]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every book that is in the workspace now.")
@click.option("--withdraw", is_flag=True, help="Make the books private again.")
@options.workspace
def publish(books: tuple[str, ...], everything: bool, withdraw: bool, folder: Path) -> None:
    """Let outside viewers, and anyone who can reach the server, read these books.

    A BOOK is a key, a source, or a part of a label.
    """
    if everything == bool(books):
        raise click.UsageError("Name the books, or give --all.")
    workspace = options.opened(folder)
    chosen = workspace.books.all() if everything else [workspace.books.find(name) for name in books]
    if withdraw:
        warn_of_citations(workspace, [book.key for book in chosen])
    workspace.work.publish([book.key for book in chosen], not withdraw)
    for book in chosen:
        click.echo(plain(f"{'Withdrew' if withdraw else 'Published'} {book.key}: {book.label}"))


@click.group()
def users() -> None:
    """Manage who may sign in to a shared server."""


@users.command("add")
@click.argument("name")
@click.option("--no-password", is_flag=True, help="A user for a script, who acts only through tokens.")
@options.workspace
def add_user(name: str, no_password: bool, folder: Path) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    _accounts(folder, create=True).add_user(name, None if no_password else _password())
    click.echo(plain(f"Added {name}."))


@users.command("password")
@click.argument("name")
@options.workspace
def set_password(name: str, folder: Path) -> None:
    """Set a user's password, and sign them out everywhere."""
    _accounts(folder).set_password(name, _password())
    click.echo(plain(f"Changed the password of {name}."))


@users.command("remove")
@click.argument("name")
@options.workspace
def remove_user(name: str, folder: Path) -> None:
    """Remove a user and their tokens. Their work stays."""
    _accounts(folder).remove_user(name)
    click.echo(plain(f"Removed {name}."))


@users.command("list")
@options.as_json
@options.workspace
def list_users(as_json: bool, folder: Path) -> None:
    """List the users."""
    found = _accounts(folder).users()
    if as_json:
        print_json({"users": found})
    else:
        rows = [(user.name, "yes" if user.has_password else "no", user.created) for user in found]
        print_table(["name", "password", "created"], rows)


@click.group()
def tokens() -> None:
    """Manage API tokens for a shared server."""


@tokens.command("create")
@click.argument("user")
@click.option("--label", default="", help="What the token is for.")
@options.workspace
def create_token(user: str, label: str, folder: Path) -> None:
    """Print a new token that acts as USER."""
    click.echo(_accounts(folder).create_token(user, label))
    warn("Keep this token: it cannot be shown again.")


@tokens.command("revoke")
@click.argument("token_id", metavar="ID", type=click.IntRange(0, 10**18))
@options.workspace
def revoke_token(token_id: int, folder: Path) -> None:
    """Revoke a token, by the id that `iiifwr tokens list` shows."""
    _accounts(folder).revoke_token(token_id)
    click.echo(f"Revoked token {token_id}.")


@tokens.command("list")
@options.as_json
@options.workspace
def list_tokens(as_json: bool, folder: Path) -> None:
    """List the tokens, without their secrets."""
    found = _accounts(folder).tokens()
    if as_json:
        print_json({"tokens": found})
    else:
        print_table(["id", "user", "label", "created"], [(t.id, t.user, t.label, t.created) for t in found])


def _accounts(folder: Path, *, create: bool = False) -> Accounts:
    return options.opened(folder, create=create).accounts


def _password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")


COMMANDS = [serve, publish, users, tokens]

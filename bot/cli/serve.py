"""`opcritic serve`."""

from typing import Annotated

import typer


def command(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port to listen on.")] = 8000,
) -> None:
    """Review pull requests as webhooks announce them, and answer /review commands."""
    from bot.service.settings import load_setup

    # Bad settings are refused before the slow imports.
    setup = load_setup()
    from bot.service.server import serve

    serve(setup, host, port)

"""The entry point: finds the commands and turns errors into one message."""

import atexit
import gc
import io
import os
import pkgutil
import signal
import sys
from importlib import import_module

import typer

import sociolect
from sociolect.base.errors import InputError
from sociolect.cli import commands
from sociolect.cli.options import expand

_ORDER = (
    "demo train predict evaluate explain rank verify compare tune recipes "
    "corpus profile distance bots topics serve"
)


def build(only: str | None = None) -> typer.Typer:
    """The application, with just one command where ``only`` names it."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )

    @app.callback(invoke_without_command=True)
    def root(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
        """Learn from short texts who wrote them."""
        if version:
            print(sociolect.__version__)
            raise typer.Exit

    names = sorted(
        (module.name for module in pkgutil.iter_modules(commands.__path__)), key=_ORDER.split().index
    )
    for name in [only] if only in names else names:
        app.command(name)(expand(getattr(import_module(f"{commands.__name__}.{name}"), str(name))))
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input exits with status 2 and one message."""
    if arguments is None:
        arguments = sys.argv[1:]
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        # Imports make many objects and few cycles: searching them, there and at exit, takes half a second.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwind, so that scratch files go
    try:
        build(arguments[0] if arguments else None)(arguments, prog_name="sociolect")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (InputError, OSError, MemoryError) as error:
        from sociolect.report.terminal import printable

        print(f"sociolect: {printable(str(error) or 'Out of memory.')}", file=sys.stderr)
        sys.exit(2)

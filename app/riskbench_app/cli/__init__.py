"""The `riskbench` command. Each subcommand imports what it needs, so `--help` is instant."""

import atexit
import gc
import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from riskbench.errors import UserError, require
from riskbench_app.cli import plugins, using
from riskbench_app.cli.running import compare, reserve, run

app = typer.Typer(
    help="Compare insurance models fairly. `riskbench [FILE]` opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
COMMANDS = (compare, reserve, run, using.predict, using.rates, using.report, using.sample)
for command in COMMANDS:
    app.command()(command)
app.add_typer(plugins.app, name="plugins")


def _version(asked: bool) -> None:
    if asked:
        print(f"Riskbench {version('riskbench')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        # Looking for garbage among the libraries' objects slows both the start and the exit.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
    verbs = [*(command.__name__ for command in COMMANDS), "plugins"]
    try:
        if arguments and (arguments[0] in verbs or arguments[0].startswith("-")):
            app(arguments, prog_name="riskbench")
        path = Path(arguments[0]) if arguments else None
        if path and (len(arguments) > 1 or not path.exists()):
            require(arguments[0], verbs, "command" if path.exists() else "file or command")
        sys.exit(_window(path))
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def _window(path: Path | None) -> int:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.getenv, screens)):
        raise UserError(
            "The window needs a display. `riskbench --help` lists what runs without one."
        )
    from riskbench_app.window.launch import launch

    return launch(path)

"""The `plugins` commands."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

app = Typer(
    help="List, write and check plugins. A plugin is code that runs with your rights.",
    no_args_is_help=True,
)
Name = Annotated[str, Argument(help="The plugin's name.")]


@app.command("list")
def list_plugins() -> None:
    """Show each plugin, what it offers, and why any failed to load."""
    from riskbench.plugins.discovery import plugin_folder
    from riskbench.plugins.registry import registry

    for plugin in registry().plugins:
        state = "FAILED" if plugin.failure else "enabled" if plugin.enabled else "disabled"
        print(f"{plugin.name} ({f'{plugin.origin} {plugin.version}'.strip()}): {state}")
        for kind, ids in plugin.offers.items():
            print(f"    {kind.replace('_', ' ')}: {', '.join(ids)}")
        if plugin.failure:
            print(f"    {plugin.failure}")
    print(
        f"\nA plugin is code that runs with your rights. Single-file ones go in {plugin_folder()}"
    )


@app.command()
def new(
    name: Name,
    kind: Annotated[
        Literal["model", "reserving", "metric", "analysis"], Option(help="What it offers.")
    ] = "model",
    out: Annotated[Path, Option(metavar="DIR", help="Where to make its folder.")] = Path(),
) -> None:
    """Write a plugin package to start from."""
    from riskbench.plugins.scaffold import new_plugin

    folder = new_plugin(name, kind, out).absolute()
    print(
        f'Wrote {folder}. Next:\n    pip install -e "{folder}"\n    riskbench plugins check {name}'
    )


@app.command()
def check(name: Annotated[str, Argument(help="A plugin's name, or the id of one model.")]) -> None:
    """Run the suite that every plugin should pass."""
    from riskbench import check_plugin

    findings = check_plugin(name)
    for finding, last in zip(findings, [None, *findings], strict=False):
        print(f"{'FAILED' if finding.problem else 'passed'}  {finding.id} {finding.check}")
        if finding.problem:
            repeated = last and last.problem == finding.problem
            print(f"        {'For the same reason.' if repeated else finding.problem}")
    if any(finding.problem for finding in findings):
        raise Exit(1)


@app.command()
def enable(name: Name) -> None:
    """Switch a plugin on."""
    _switch(name, True)


@app.command()
def disable(name: Name) -> None:
    """Switch a plugin off, so that none of its code is loaded."""
    _switch(name, False)


def _switch(name: str, enabled: bool) -> None:
    from riskbench.plugins.registry import set_enabled

    set_enabled(name, enabled)
    print(f"{name} is {'enabled' if enabled else 'disabled'}.")

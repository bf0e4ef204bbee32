"""Where plugins come from, which are switched off, and whether each is safe to import."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points, version
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import platformdirs

from riskbench import janitor
from riskbench.errors import death

CORE = {
    "metrics": "riskbench.comparing.metrics",
    "comparison": "riskbench.analyses.comparison",
    "exploration": "riskbench.analyses.exploration",
    "reserve-views": "riskbench.reserving.analyses",
}
OWN, FOLDER = "Riskbench", "Plugin folder"
IMPORT_SECONDS, SURVIVED, VERDICTS = 30, 85, "RISKBENCH_IMPORT_VERDICTS"


@dataclass(frozen=True)
class Plugin:
    name: str
    origin: str  # `OWN`, `FOLDER`, or the package that installed it.
    version: str
    target: str  # "module", "module:object", or a file of the plugin folder.
    enabled: bool = True
    offers: dict[str, list[str]] = field(default_factory=dict)  # Ids, by kind.
    failure: str = ""

    @property
    def essential(self) -> bool:
        """Riskbench cannot work without it, so it cannot be switched off."""
        return self.origin == OWN and self.name in (*CORE, "baselines")

    @property
    def module(self) -> str:
        if self.origin == FOLDER:
            return f"riskbench_user_{self.name.replace('.', '_')}"
        return self.target.partition(":")[0]

    def load(self) -> object:
        if self.origin != FOLDER:
            return EntryPoint(self.name, self.target, "riskbench").load()
        spec = spec_from_file_location(self.module, self.target)
        assert spec is not None
        assert spec.loader is not None
        sys.modules[self.module] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


def home() -> Path:
    """The user's own Riskbench folder."""
    return Path(os.getenv("RISKBENCH_HOME") or platformdirs.user_data_dir("Riskbench", False))


def plugin_folder() -> Path:
    return home() / "plugins"


def disabled() -> set[str]:
    try:
        return set((home() / "disabled-plugins.txt").read_text(encoding="utf-8").splitlines())
    except FileNotFoundError:
        return set()


def write_disabled(names: set[str]) -> None:
    home().mkdir(parents=True, exist_ok=True)
    (home() / "disabled-plugins.txt").write_text("\n".join(sorted(names)), encoding="utf-8")


@cache
def discover() -> list[Plugin]:
    """Riskbench's own come first, so that a clash of ids is the newcomer's failure."""
    found = [Plugin(name, OWN, version("riskbench"), module) for name, module in CORE.items()]
    for point in entry_points(group="riskbench"):
        package, release = (point.dist.name, point.dist.version) if point.dist else ("", "")
        found.append(
            Plugin(point.name, OWN if package == "riskbench" else package, release, point.value)
        )
    found += [
        Plugin(path.stem, FOLDER, "", str(path))
        for path in sorted(plugin_folder().glob("[!.]*.py"))
    ]
    found.sort(key=lambda plugin: plugin.origin != OWN)
    off = disabled()
    found = [
        replace(plugin, enabled=plugin.essential or plugin.name not in off) for plugin in found
    ]
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return list(threads.map(_vetted, found))


def inheritance() -> dict[str, str]:
    """The environment that spares a worker the trial imports."""
    return {VERDICTS: json.dumps({plugin.target: plugin.failure for plugin in discover()})}


def _vetted(plugin: Plugin) -> Plugin:
    """Import a third party's plugin in a process of its own first, where a crash harms nothing."""
    if plugin.origin == OWN or not plugin.enabled:
        return plugin
    if (failure := json.loads(os.getenv(VERDICTS, "{}")).get(plugin.target)) is not None:
        return replace(plugin, failure=failure)
    command = [sys.executable, "-P", "-m", __name__, plugin.name, plugin.origin, plugin.target]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as trial:
        janitor.watch(trial.pid)
        try:
            code = trial.wait(IMPORT_SECONDS)
        except subprocess.TimeoutExpired:
            trial.kill()
            return replace(
                plugin, failure=f"It was still importing after {IMPORT_SECONDS} seconds."
            )
    return (
        plugin
        if code == SURVIVED
        else replace(plugin, failure=f"It {death(code)} while importing.")
    )


if __name__ == "__main__":
    name, origin, target = sys.argv[1:]
    with suppress(BaseException):  # The program can catch these for itself.
        Plugin(name, origin, "", target).load()
    os._exit(SURVIVED)

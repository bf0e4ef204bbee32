import re
import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader

from riskbench import UserError, assert_plugin_passes
from riskbench.plugins.registry import registry
from riskbench.plugins.scaffold import new_plugin
from running import environment, install, riskbench

TUTORIAL = Path(__file__).parents[3] / "docs" / "plugin-tutorial.md"


@pytest.mark.parametrize("name", [plugin.name for plugin in registry().plugins])
def test_every_built_in_passes_the_suite(name):
    assert_plugin_passes(name)


def test_each_kind_of_new_plugin_installs_and_passes_its_own_tests(tmp_path):
    kinds = ("model", "reserving", "metric", "analysis")
    folders = [new_plugin(f"my-{kind}", kind, tmp_path) for kind in kinds]
    for folder in folders:
        install(folder, tmp_path / "site")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:pytest-qt", *folders]
    variables = environment(PYTHONPATH=tmp_path / "site")
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert "4 passed" in done.stdout, done.stdout


@pytest.mark.parametrize("name", ["glm", "forest", "app", "My Model", "../up"])
def test_a_name_that_cannot_work_is_refused(name, tmp_path):
    with pytest.raises(UserError):
        new_plugin(name, parent=tmp_path)


def test_the_tutorial_reaches_the_leaderboard_and_the_report(tmp_path):
    files = re.findall(
        r"`(\S+)`:\n\n```(?:python|toml)\n(.*?)```", TUTORIAL.read_text("utf-8"), re.DOTALL
    )
    for name, code in files:
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code, encoding="utf-8")
    install(tmp_path / "riskbench-mine", site := tmp_path / "site")
    assert riskbench("plugins", "check", "mine", PYTHONPATH=site).returncode == 0
    for sample, id, label in [
        ("cat-bonds", "neighbours", "Nearest risks"),
        ("workers-comp", "additive", "Additive"),
    ]:
        study = riskbench("sample", sample, cwd=tmp_path).stdout.strip()
        done = riskbench(
            "run", study, "--models", id, "--out", sample, cwd=tmp_path, PYTHONPATH=site
        )
        assert (done.returncode, label in done.stdout) == (0, True)
        assert label in PdfReader(tmp_path / sample / "report.pdf").pages[0].extract_text()

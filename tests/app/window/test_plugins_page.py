import pytest

from riskbench.plugins.discovery import plugin_folder
from riskbench.plugins.registry import refresh
from riskbench.workers import default_workers
from riskbench_app.window.state.pools import side_workers

FAULTY = """
from riskbench import Model, hook

class Faulty(Model):
    id, label = "faulty", "Faulty model"

    def fit(self, train, options, context):
        raise ValueError("no luck")

@hook
def riskbench_models():
    return [Faulty()]
"""


@pytest.fixture
def folder(monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("RISKBENCH_HOME", str(tmp_path / "home"))
        plugin_folder().mkdir(parents=True)
        yield plugin_folder()
    refresh()
    default_workers().restart()
    side_workers().restart()


def test_plugins_are_listed_with_their_failures_and_can_be_switched_off(user, folder, book):
    def press(name):
        user.click(name)
        user.until(lambda: user.window.plugins and user.window.plugins.isEnabled())
        user.settle()

    press("Plugins")
    assert "runs with your rights" in user.words()
    (folder / "faulty.py").write_text(FAULTY)
    (folder / "broken.py").write_text("import absent_library")
    press("Look again")
    assert "Models: Faulty model" in user.words()
    assert "absent_library" in user.words()

    user.open(book)
    user.enter_only("glm", "faulty")
    user.click("Run")
    assert "no luck" in user.words()
    assert list(user.bench.run.failures) == ["faulty"]

    press("Plugins")
    user.window.plugins.boxes["faulty"].click()
    user.until(lambda: "Switched off." in user.words())
    user.click("‹ Back")
    user.go("models")
    assert "Its plugin is missing or disabled" in user.words()

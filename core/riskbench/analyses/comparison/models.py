"""Each model's settings, and whatever it can say about itself."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

from riskbench.analyses.comparison.common import rivals
from riskbench.blocks import Block, Chart, Choice, Note
from riskbench.comparing.results import Entry, Results
from riskbench.errors import reason
from riskbench.options import Options
from riskbench.plugins.registry import registry
from riskbench.rows import Train


def each_model(results: Results, options: Options) -> Iterator[Block]:
    entries = [*rivals(results), *(entry for entry in results.finishers if entry.ranks_only)]
    if entries:
        train = results.train()
        views = {entry.label: list(_account(results, entry, train)) for entry in entries}
        yield Choice("Model", views, printed=len(views))


def _account(results: Results, entry: Entry, train: Train) -> Iterator[Block]:
    model, changed = registry().models.get(entry.contender.id), entry.contender.options
    labels = {id: other.label for id, other in registry().models.items()} | results.labels
    settings = [f"{key.replace('_', ' ')} = {_words(changed[key], labels)}" for key in changed]
    words = f"Settings: {'; '.join(settings)}." if settings else "It ran with its default settings."
    yield Note(f"{model.summary if model else ''} {words}".strip(), title=entry.label)
    if "explain" in entry.offers:
        try:
            yield from (
                coloured(block, entry.label)
                for block in cast(Any, results.model(entry.name)).explain(train)
            )
        except Exception as error:  # One model's trouble must not cost the others their pages.
            yield Note(reason(error), title=f"{entry.label} could not be explained", tone="warning")


def coloured(block: Block, label: str) -> Block:
    """A model cannot know its label in a study, so its lone series take its colour here."""
    if isinstance(block, Choice):
        views = {name: [coloured(b, label) for b in view] for name, view in block.views.items()}
        return replace(block, views=views)
    if isinstance(block, Chart):
        own = [s for s in block.series if not (s.model or s.actual or s.kind == "guide")]
        if len(own) == 1:
            series = [replace(s, model=label) if s is own[0] else s for s in block.series]
            return replace(block, series=series)
    return block


def _words(value: object, labels: Mapping[str, str]) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:,.10g}"
        case list():
            return ", ".join(_words(item, labels) for item in value)
        case dict():
            return "(" + ", ".join(f"{key} {_words(value[key], labels)}" for key in value) + ")"
    return labels.get(str(value), str(value))

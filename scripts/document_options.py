"""Writes docs/options.md from the options classes, so that it cannot fall out of date."""

import json
from pathlib import Path
from typing import Literal, get_args, get_origin

from riskbench import TASKS, Options, ReservingStudy, Study
from riskbench.plugins.registry import registry

PAGE = Path(__file__).parents[1] / "docs" / "options.md"
INTRODUCTION = """# Options

Every setting of a [study](study.md). On the command line, `--set OWNER.KEY=VALUE` sets any of them.
"Automatic" is chosen from the data. `scripts/document_options.py` writes this page.
"""


def parts(annotation):
    yield annotation
    for argument in get_args(annotation):
        yield from parts(argument)


def default_of(field):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value is None:
        return (field.json_schema_extra or {}).get("blank", "automatic").lower()
    return (
        "none"
        if value in ((), {}, "")
        else f"`{json.dumps(value, default=Options.changes, ensure_ascii=False)}`"
    )


def rows(options, prefix=""):
    for name, field in options.model_fields.items():
        kinds = list(parts(field.annotation))
        words = [
            f"`{word}`" for kind in kinds if get_origin(kind) is Literal for word in get_args(kind)
        ]
        choices = f" One of {', '.join(words)}." if words else ""
        if not isinstance(field.default, Options) and field.description:
            meaning = (field.description + choices).replace("|", r"\|")
            yield f"| `{prefix}{name}` | {default_of(field)} | {meaning} |"
        for kind in kinds:
            if isinstance(kind, type) and issubclass(kind, Options):
                listed = "[]" * (get_origin(field.annotation) is tuple)
                yield from rows(kind, f"{prefix}{name}{listed}.")


def section(title, lines, summary=""):
    table = (
        ["| Key | Default | Meaning |", "|---|---|---|", *lines]
        if lines
        else ["It has no options."]
    )
    return "\n\n".join(filter(None, [f"### {title}", summary, "\n".join(table)])) + "\n"


def page():
    tables, triangles, found = list(rows(Study)), list(rows(ReservingStudy)), registry()
    sections = [
        INTRODUCTION,
        "## The study\n",
        section("Every study", [row for row in tables if row in triangles]),
        section("Table studies", [row for row in tables if row not in triangles]),
        section("Reserving studies", [row for row in triangles if row not in tables]),
    ]
    for heading, entrants in (
        ("Models", found.models),
        ("Reserving methods", found.reserving_methods),
    ):
        sections.append(f"## {heading}\n")
        for id, entrant in entrants.items():
            suited = getattr(entrant, "tasks", TASKS)
            tasks = f" Tasks: {', '.join(suited)}." * (len(suited) < len(TASKS))
            sections.append(
                section(
                    f"`{id}`: {entrant.label}", list(rows(entrant.options)), entrant.summary + tasks
                )
            )
    sections.append("## Analyses\n")
    for id, analysis in found.analyses.items():
        if (lines := list(rows(analysis.options))) or analysis.on_request:
            note = "It runs only when the study lists it." * analysis.on_request
            sections.append(section(f"`{id}`: {analysis.title}", lines, note))
    return "\n".join(sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

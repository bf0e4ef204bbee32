"""What a form needs to know of an `Options` class, read from its JSON schema."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from riskbench.options import Options

Schema = dict[str, Any]
Names = Mapping[str, Mapping[str, str]]  # For each kind of `choices`, the label of each name.
CAPITALS = re.compile(r"\b(aic|bic|cv|glm|elm|mlp|oob|pcr|id|ifrs|m5)\b")
SPELT = {"back test": "back-test", "chainladder": "chain ladder"}


@cache
def schema_of(options: type[Options]) -> Schema:
    """With references filled in, and "X or None" as X marked `optional`."""
    whole = options.model_json_schema()
    return _plain(whole, whole.get("$defs", {}), ())


def _plain(node: Schema, definitions: Schema, within: tuple[str, ...]) -> Schema:
    def inner(child: Schema) -> Schema:
        return _plain(child, definitions, within)

    node = dict(node)
    if name := node.pop("$ref", "").rpartition("/")[2]:
        target = {} if name in within else _plain(definitions[name], definitions, (*within, name))
        return {k: v for k, v in target.items() if k not in ("title", "description")} | node
    if kinds := node.pop("anyOf", None):
        real = [inner(kind) for kind in kinds if kind.get("type") != "null"]
        return (real[0] if len(real) == 1 else {}) | node | {"optional": len(real) < len(kinds)}
    if "const" in node:
        node["enum"] = [node["const"]]
    for key in ("items", "additionalProperties", "propertyNames"):
        if isinstance(node.get(key), dict):
            node[key] = inner(node[key])
    if "prefixItems" in node:
        node["prefixItems"] = [inner(item) for item in node["prefixItems"]]
    if "properties" in node:
        node["properties"] = {name: inner(item) for name, item in node["properties"].items()}
    return node


def title_of(name: str, schema: Schema) -> str:
    given = schema.get("title", "")
    automatic = not given or given == name.title().replace("_", " ")
    return worded(name.replace("_", " ")) if automatic else str(given)


def worded(value: object) -> str:
    """A key or literal as a label."""
    words = CAPITALS.sub(lambda match: match[0].upper(), str(value)).replace("relu", "ReLU")
    if not re.match(r".-|.*-(one|of|and)-", words):
        words = re.sub(r"(?<=[a-z])[-_](?=[a-z])", " ", words)
    words = SPELT.get(words, words)
    return words[:1].upper() + words[1:]


def choices_of(schema: Schema, names: Names) -> dict[Any, str] | None:
    """The values that a field may take, with their labels, if they can be listed."""
    if "enum" in schema:
        return {value: worded(value) for value in schema["enum"]}
    if "names" in schema:
        return {name: name for name in schema["names"]}
    if schema.get("type") == "boolean":
        return {True: "Yes", False: "No"}
    return dict(names[schema["choices"]]) if names.get(schema.get("choices", "")) else None

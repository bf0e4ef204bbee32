"""Fitted models and results as bytes, with no pickle: loading never runs code from a file.

The bytes are a zip of `value.json` and the arrays it refers to. The JSON can name only
dataclasses of Riskbench and of plugins that are already installed and loaded. Any other object,
such as a scikit-learn estimator, goes through skops.
"""

import importlib
import io
import json
from collections.abc import Collection, Mapping
from dataclasses import fields, is_dataclass
from pathlib import PurePath
from typing import Any
from zipfile import ZipFile, ZipInfo

import numpy as np
import pandas as pd

from riskbench.errors import UserError
from riskbench.options import Options
from riskbench.plugins.registry import registry


def dumps(value: object) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr(ZipInfo("value.json"), json.dumps(_encode(value, archive)))
    return buffer.getvalue()


def loads(data: bytes) -> Any:
    with ZipFile(io.BytesIO(data)) as archive:
        return json.loads(
            archive.read("value.json"), object_hook=lambda node: _decode(node, archive)
        )


def _encode(value: Any, archive: ZipFile) -> object:
    def each(items: Any) -> list[object]:
        return [_encode(item, archive) for item in items]

    if isinstance(value, np.generic):
        value = value.item()
    match value:
        case None | str() | int() | float():
            return value
        case list():
            return each(value)
        case tuple():
            return {"tuple": each(value)}
        case Mapping():
            return {"dict": [each(pair) for pair in value.items()]}
        case PurePath():
            return str(value)
        case np.ndarray() if value.dtype == object:
            return {"objects": each(value.tolist())}
        case Options():
            return {
                "class": _name(value),
                "fields": _encode(value.model_dump(mode="json"), archive),
            }
        case _ if is_dataclass(value):
            held = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
            return {"class": _name(value), "fields": _encode(held, archive)}
    kind, data = _binary(value)
    part = f"{len(archive.filelist)}.{kind}"
    archive.writestr(ZipInfo(part), data)
    return {kind: part}


def _binary(value: object) -> tuple[str, bytes]:
    match value:
        case bytes():
            return "bytes", value
        case np.ndarray():
            buffer = io.BytesIO()
            np.save(buffer, value, allow_pickle=False)
            return "npy", buffer.getvalue()
        case pd.DataFrame():
            return "parquet", value.to_parquet()
    import skops.io

    return "skops", skops.io.dumps(value)


def _decode(node: dict[str, Any], archive: ZipFile) -> object:
    match node:
        case {"tuple": items}:
            return tuple(items)
        case {"dict": pairs}:
            return dict(pairs)
        case {"objects": items}:
            return np.array(items, dtype=object)
        case {"class": name, "fields": values}:
            return _record(name)(**values)
        case {"bytes": part}:
            return archive.read(part)
        case {"npy": part}:
            return np.load(io.BytesIO(archive.read(part)), allow_pickle=False)
        case {"parquet": part}:
            return pd.read_parquet(io.BytesIO(archive.read(part)))
    return _estimator(archive.read(node["skops"]))


def _estimator(data: bytes) -> object:
    import skops.io

    libraries = {"sklearn"}.union(*(model.libraries for model in registry().models.values()))
    unknown = skops.io.get_untrusted_types(data=data)
    for name in unknown:
        _type(name, libraries)
    return skops.io.loads(data, trusted=unknown)


def _name(value: object) -> str:
    return f"{type(value).__module__}.{type(value).__qualname__}"


def _record(name: str) -> type:
    found = _type(name)
    if not (is_dataclass(found) or issubclass(found, Options)):
        raise UserError(f'"{name}" is not something that Riskbench stores.')
    return found


def _type(name: str, libraries: Collection[str] = ()) -> type:
    """A class that a working plugin, or a library that one vouches for, itself defines."""
    module, _, attribute = name.rpartition(".")
    package = module.partition(".")[0]
    plugins = {plugin.module.partition(".")[0] for plugin in registry().plugins if plugin.offers}
    if package not in {*plugins, *libraries}:
        raise UserError(f'It needs "{package}", which no installed and enabled plugin provides.')
    found = None if "__" in module else getattr(importlib.import_module(module), attribute, None)
    if not isinstance(found, type) or found.__module__.partition(".")[0] != package:
        raise UserError(f'"{name}" is not something that Riskbench stores.')
    return found

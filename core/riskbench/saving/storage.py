"""Fitted models and results as bytes, with no pickle: loading never runs code from a file.

The bytes are a zip of `value.json` and the arrays it refers to. The JSON can name only
dataclasses of Riskbench and of plugins that are already installed and loaded. Any other object,
such as a scikit-learn estimator, goes through skops.
"""

import importlib
import io
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import fields, is_dataclass
from functools import cache, partial
from pathlib import PurePath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
import pandas as pd

from riskbench.errors import UserError
from riskbench.options import Options
from riskbench.plugins.registry import registry


def dumps(value: object) -> bytes:
    dump(value, buffer := io.BytesIO(), compress=False)
    return buffer.getvalue()


def dump(value: object, file: IO[bytes], compress: bool = True) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED if compress else ZIP_STORED, compresslevel=1) as archive:
        archive.writestr(ZipInfo("value.json"), json.dumps(_encode(value, _Parts(archive))))


def loads(data: bytes) -> Any:
    with ZipFile(io.BytesIO(data)) as archive:
        return json.loads(
            archive.read("value.json"), object_hook=partial(_decode, cache(partial(_read, archive)))
        )


class _Parts:
    """Writes each array or table once, however many runs or models hold it."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.written: dict[int, tuple[object, dict[str, str]]] = {}  # Holding it keeps its id.

    def node(self, value: object) -> dict[str, str]:
        if id(value) not in self.written:
            kind, write, dense = _writer(value)
            name = f"{len(self.written)}.{kind}"
            with self.archive.open(ZipInfo(name) if dense else name, "w", force_zip64=True) as part:
                write(part)
            self.written[id(value)] = value, {kind: name}
        return self.written[id(value)][1]


def _encode(value: Any, parts: _Parts) -> object:
    def each(items: Any) -> list[object]:
        return [_encode(item, parts) for item in items]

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
                "fields": _encode(value.model_dump(mode="json"), parts),
            }
        case _ if is_dataclass(value):
            held = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
            return {"class": _name(value), "fields": _encode(held, parts)}
    return parts.node(value)


def _writer(value: object) -> tuple[str, Callable[[IO[bytes]], object], bool]:
    """The kind of a part, how to write it, and whether it is too dense to be worth compressing."""
    match value:
        case bytes():
            return "bytes", lambda part: part.write(value), False
        case np.ndarray():
            return (
                "npy",
                lambda part: np.save(part, value, allow_pickle=False),
                value.dtype == float,
            )
        case pd.DataFrame():
            return "parquet", value.to_parquet, True
    import skops.io

    return "skops", lambda part: part.write(skops.io.dumps(value)), False


def _decode(read: Callable[[str, str], object], node: dict[str, Any]) -> object:
    match node:
        case {"tuple": items}:
            return tuple(items)
        case {"dict": pairs}:
            return dict(pairs)
        case {"objects": items}:
            return np.array(items, dtype=object)
        case {"class": name, "fields": values}:
            return _record(name)(**values)
    return read(*node.popitem())


def _read(archive: ZipFile, kind: str, name: str) -> object:
    data = archive.read(name)
    match kind:
        case "bytes":
            return data
        case "npy":
            return np.load(io.BytesIO(data), allow_pickle=False)
        case "parquet":
            return pd.read_parquet(io.BytesIO(data))
    return _estimator(data)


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

"""Frozen dataclasses on disk, as JSON and plain arrays. Loading one runs no code."""

import dataclasses
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from kgcluster.errors import StoreError

FORMAT = 1


def write(folder: Path, value: object) -> None:
    arrays: dict[str, Any] = {}

    def encode(part: Any) -> dict[str, Any]:
        if isinstance(part, np.ndarray):
            key = str(len(arrays))
            arrays[key] = np.ascontiguousarray(part)
            return {"@array": key}
        fields = {field.name: getattr(part, field.name) for field in dataclasses.fields(part)}
        return {"@type": type(part).__name__, **fields}

    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps({"format": FORMAT, "value": value}, default=encode)
    (folder / "model.json").write_text(text, encoding="utf-8")
    (folder / "arrays.safetensors").write_bytes(save(arrays))


def read(folder: Path, types: Iterable[type]) -> Any:
    """What `write` was given. Only the listed dataclasses are built."""
    by_name = {kind.__name__: kind for kind in types}

    def decode(part: dict[str, Any]) -> Any:
        if "@array" in part:
            return arrays[part["@array"]]
        return by_name[part.pop("@type")](**part) if "@type" in part else part

    remedy = "Cluster the store again."
    try:
        arrays = load_file(folder / "arrays.safetensors")
        saved = json.loads((folder / "model.json").read_text(encoding="utf-8"), object_hook=decode)
    except (OSError, SafetensorError, ValueError, KeyError, TypeError) as error:
        raise StoreError(f"Cannot read the model in {folder} ({error}). {remedy}") from error
    if saved["format"] != FORMAT:
        raise StoreError(f"The model in {folder} has format {saved['format']}, not {FORMAT}. {remedy}")
    return saved["value"]

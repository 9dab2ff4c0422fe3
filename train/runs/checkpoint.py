"""A trainer's state as one file of plain arrays and JSON, which nothing has to unpickle."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

from bidzoo.envs import InputError
from bidzoo.support.arrays import Array
from bidzoo.support.files import write_atomically
from bidzoo.support.formats import check_format
from bidzoo.train.runs.migration import migrate

FORMAT = 3


def write_checkpoint(path: Path, state: dict[str, Any]) -> None:
    arrays: dict[str, Array] = {}

    def set_aside(value: Array | torch.Tensor) -> dict[str, str]:
        name = str(len(arrays))
        arrays[name] = np.asarray(value)
        return {"$tensor" if isinstance(value, torch.Tensor) else "$array": name}

    outline = json.dumps({"format": FORMAT, **state}, default=set_aside)
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, outline=np.frombuffer(outline.encode(), np.uint8), **arrays)
    write_atomically(path, content.getvalue())


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:

            def put_back(entry: dict[str, Any]) -> Any:
                if "$tensor" in entry:
                    return torch.from_numpy(arrays[entry["$tensor"]])
                return arrays[entry["$array"]] if "$array" in entry else entry

            state: dict[str, Any] = json.loads(arrays["outline"].tobytes(), object_hook=put_back)
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError):
        raise InputError(f"The checkpoint {path} is damaged.") from None
    check_format(state.get("format"), FORMAT, f"The checkpoint {path}")
    return migrate(state)

"""The strategy file: a compressed NumPy archive of a JSON header and a table's arrays. It holds no pickle."""

import io
import json
import math
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy

from bidzoo.agents.stamp import check_stamp, stamp_of
from bidzoo.envs.paper_auction_v0 import PaperAuction
from bidzoo.solve.equilibrium.stages import MAX_BYTES, Stage
from bidzoo.solve.equilibrium.table import Plan, StrategyTable
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError
from bidzoo.support.files import write_atomically
from bidzoo.support.formats import check_format

FORMAT = 1
MAX_HEADER_BYTES = 2**16
_MAX_NPY_PREAMBLE = 2**12
_BYTES_AN_ENTRY = 6  # a bid and its weight
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),  # from the archive
    *(ValueError, KeyError, TypeError, SyntaxError, TokenError),  # from the headers in it
)


def write_table(path: Path, game: PaperAuction, table: StrategyTable, notes: dict[str, Any]) -> None:
    header = json.dumps({"format": FORMAT, **stamp_of(game), "notes": notes}).encode()
    content = io.BytesIO()
    np.savez_compressed(
        content,
        header=np.frombuffer(header, np.uint8),
        rows=table.rows,
        ends=table.ends,
        bids=table.bids,
        weights=table.weights,
    )
    write_atomically(path, content.getvalue())


def read_table(path: Path, game: PaperAuction) -> StrategyTable:
    """The caller's rules, never the file, decide how much memory this may take."""
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(_read_array(archive, "header", np.uint8, MAX_HEADER_BYTES).tobytes())
            check_format(header["format"], FORMAT, f"The strategy file {path}")
            check_stamp(header, game, str(path))
            return _read_arrays(archive, Plan(Stage.opening(game), game.options.max_rebids))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"The strategy file {path} cannot be read: {error.strerror or error}.") from None
    except _DAMAGE:
        raise InputError(f"{path} is not a strategy file from `bidzoo solve`, or it is damaged.") from None


def _read_arrays(archive: zipfile.ZipFile, plan: Plan) -> StrategyTable:
    """Compiled code checks no index, so every one is checked here."""
    decisions = math.prod(plan.shape)
    rows = _read_array(archive, "rows", np.uint32, decisions).reshape(plan.shape)
    ends = _read_array(archive, "ends", np.uint32, plan.width + decisions + 1)
    if rows.max() >= len(ends) - 1 or ends[0] != 0 or (ends[1:] <= ends[:-1]).any():
        raise ValueError("a row names no mix")
    entries = min((len(ends) - 1) * plan.width, MAX_BYTES // _BYTES_AN_ENTRY)
    bids = _read_array(archive, "bids", np.uint16, entries)
    weights = _read_array(archive, "weights", np.float32, entries)
    if not len(bids) == len(weights) == ends[-1] or bids.max() >= plan.width:
        raise ValueError("a mix names no bid")
    if (
        not 0 <= weights.min() <= weights.max() <= 1
        or abs(np.add.reduceat(weights, ends[:-1]) - 1).max() > 1e-4
    ):
        raise ValueError("a mix is no distribution")
    return StrategyTable(plan.width, plan.keys, plan.starts, rows, ends, bids, weights)


def _read_array(archive: zipfile.ZipFile, name: str, kind: type[np.generic], most: int) -> Array:
    """A member's entries as a vector. Their type and number are checked before any is unpacked."""
    entry = archive.getinfo(f"{name}.npy")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("zipfile puts no bound on what other methods unpack at once")
    with archive.open(entry) as member:
        if npy.read_magic(member) != (1, 0):
            raise ValueError("later versions allow a preamble of any length")
        shape, _, found = npy.read_array_header_1_0(member, max_header_size=_MAX_NPY_PREAMBLE)
        if not np.can_cast(found, kind, "equiv") or not 0 < math.prod(shape) <= most:
            raise ValueError("another type or size")
        member.seek(0)
        return npy.read_array(member, allow_pickle=False).astype(kind, copy=False).ravel()

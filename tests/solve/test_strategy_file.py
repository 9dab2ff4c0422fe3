"""The strategy file, sound and otherwise."""

import io
import json
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

from bidzoo.agents import load
from bidzoo.envs import InputError
from bidzoo.solve import best_response, solve

RULES = {"players": 3, "tokens": (4, 4, 3), "prizes": (1, 2, 3)}
STORED = Path(__file__).with_name("strategy_format_1.npz")


def opened(path):
    return load(path, "paper_auction", **RULES)


def edited(tmp_path, **changes):
    with np.load(STORED) as archive:
        arrays = {name: changes.get(name, np.asarray)(archive[name]) for name in archive}
    np.savez(tmp_path / "edited.npz", **{name: array for name, array in arrays.items() if array is not None})
    return tmp_path / "edited.npz"


def header_with(**fields):
    return lambda header: np.frombuffer(json.dumps(json.loads(header.tobytes()) | fields).encode(), np.uint8)


def test_a_saved_strategy_loads_as_it_was(auction, tmp_path):
    solution = solve(auction(**RULES), out=tmp_path / "saved.npz")
    assert all(map(np.array_equal, opened(tmp_path / "saved.npz").table, solution.agent.table))
    assert json.loads(np.load(tmp_path / "saved.npz")["header"].tobytes())["notes"] == solution.as_json()


def test_a_stored_file_of_format_1_is_still_an_equilibrium():
    notes = json.loads(np.load(STORED)["header"].tobytes())["notes"]
    assert best_response(opened(STORED)).by_seat == pytest.approx(notes["win_share"], abs=1e-3)


def test_a_file_from_a_big_endian_machine_reads_alike(tmp_path):
    swapped = dict.fromkeys(
        ("rows", "ends", "bids", "weights"), lambda array: array.astype(array.dtype.newbyteorder())
    )
    assert all(map(np.array_equal, opened(edited(tmp_path, **swapped)).table, opened(STORED).table))


def test_other_rules_and_formats_are_named(tmp_path):
    with pytest.raises(InputError, match="was made for max_rebids=3, but this game has max_rebids=1"):
        load(STORED, "paper_auction", **RULES, max_rebids=1)
    with pytest.raises(InputError, match="solver, and presidency has none"):
        load(STORED, "presidency")
    with pytest.raises(InputError, match=r"strategy file .* has format 2, but this bidzoo reads 1"):
        opened(edited(tmp_path, header=header_with(format=2)))
    with pytest.raises(InputError, match="cannot be read: No such file"):
        opened(tmp_path / "absent.npz")


@pytest.mark.parametrize(
    "change",
    [
        {"header": lambda _: None},
        {"header": lambda _: np.frombuffer(b"[1]", np.uint8)},
        {"header": lambda _: np.frombuffer(b"[" * 50_000, np.uint8)},
        {"rows": lambda rows: rows[1:]},
        {"rows": lambda rows: rows + 10**6},
        {"rows": lambda rows: rows.astype(object)},
        {"ends": lambda ends: ends[::-1]},
        {"ends": lambda ends: ends * 2},
        {"bids": lambda bids: bids + 1},
        {"bids": lambda bids: bids.astype(np.int16)},
        {"weights": lambda weights: weights * np.float32("nan")},
        {"weights": lambda weights: weights / 2},
    ],
    ids=lambda change: next(iter(change)),
)
def test_unsound_contents_are_refused(tmp_path, change):
    with pytest.raises(InputError, match="damaged"):
        opened(edited(tmp_path, **change))


def test_a_cut_or_garbled_file_is_refused_or_reads_right(tmp_path):
    content, path, table = STORED.read_bytes(), tmp_path / "garbled.npz", opened(STORED).table
    refused = 0
    for place in range(0, len(content), 13):
        for garbled in (
            content[:place],
            content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :],
        ):
            path.write_bytes(garbled)
            try:
                assert all(map(np.array_equal, opened(path).table, table))
            except InputError:
                refused += 1
    assert refused > len(content) // 13


@pytest.mark.parametrize("member", ["header", "rows", "ends", "bids", "weights"])
def test_a_file_cannot_claim_more_memory_than_its_rules_need(tmp_path, member):
    claim = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        claim, {"descr": np.load(STORED)[member].dtype.str, "fortran_order": False, "shape": (10**8,)}
    )
    with zipfile.ZipFile(STORED) as stored, zipfile.ZipFile(tmp_path / "big.npz", "w") as big:
        for name in stored.namelist():
            big.writestr(name, claim.getvalue() if name == f"{member}.npy" else stored.read(name))
    opened(STORED)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="damaged"):
            opened(tmp_path / "big.npz")
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "cause"), [("a.txt", "must end in .npz"), ("no/a.npz", "there is no folder")]
)
def test_a_bad_place_to_save_is_refused_before_solving(auction, tmp_path, name, cause):
    reports = []
    with pytest.raises(InputError, match=cause):
        solve(auction(**RULES), out=tmp_path / name, on_progress=reports.append)
    assert not reports

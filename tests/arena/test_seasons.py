"""Season files, and requests that must be refused."""

import socket

import pytest

from bidzoo.agents.loading import built_in
from bidzoo.cli.main import main
from bidzoo.eval.arena.season import read_season_file, season_path

from .hosting import arena, games, sql

SEASON = """name = "Été"
game = "presidency"
deals = 2
seed = 9
references = ["random", "steady=paced"]
[rules]
states = ["CO", "UT", "NM"]
[limits]
move_seconds = 2
"""


@pytest.mark.parametrize("game", ["paper_auction", pytest.param("presidency", marks=pytest.mark.slow)])
def test_the_standard_season_scores_against_its_references(db, game, ranked):
    assert arena(db, "easy", "--season", "standard", "--deals", 1, game=game) == 0
    entries = ranked(db)
    references = [name for name, entry in entries.items() if entry["reference"]]
    shares = [entries["easy"]["head_to_head"][name]["win_share"] for name in references]
    assert len(references) == 5
    assert entries["easy"]["win_share"] == pytest.approx(sum(shares) / 5)
    assert entries["easy"]["worst_win_share"] == min(shares)
    assert sum(entries[name]["rating"] for name in references) == pytest.approx(5000, abs=0.1)


@pytest.mark.parametrize("game", ["paper_auction", "presidency", "private_values"])
def test_a_standard_season_names_agents_that_ship_and_has_no_seed(game):
    keys = read_season_file(season_path("standard", game))
    assert "seed" not in keys
    assert {*keys["references"]} <= built_in(game).keys()


@pytest.mark.parametrize(
    "saved",
    [
        SEASON.replace("\n", "\r\n").encode("utf-8-sig"),
        SEASON.encode("utf-16"),
        SEASON.encode("cp1252"),
        SEASON.replace('"CO", "UT"', '"ut", "Co "').replace("presidency", "Presidency").encode(),
    ],
    ids=["BOM and CRLF", "UTF-16", "Windows-1252", "letter case"],
)
def test_a_season_as_people_save_it_reads_like_the_clean_one(tmp_path, saved):
    stored = []
    for name, content in (("clean", SEASON.encode()), ("saved", saved)):
        (tmp_path / name).write_bytes(content)
        assert arena(tmp_path / f"{name}.db", "--season", tmp_path / name, game="presidency") == 0
        stored.append((sql(tmp_path / f"{name}.db", "SELECT * FROM season"), games(tmp_path / f"{name}.db")))
    assert stored[0] == stored[1]


@pytest.mark.parametrize(
    ("old", "new", "telling"),
    [
        ("deals", "deels", "'deels'; did you mean 'deals'"),
        ("states", "stats", "'stats'; did you mean 'states'"),
        ("move_seconds", "move_second", "'move_second'"),
        ("deals = 2", "deals = 0", "deals must be greater than or equal to 1"),
        ("deals = 2", "version = 7", "version 7"),
        ("deals = 2", "format = 2", "format 2"),
        ("deals = 2", "deals = ", "not valid TOML"),
        ('game = "presidency"', "", "does not name its game"),
        ('"random"', "3", "references.0 must be a valid string"),
        ("move_seconds = 2", "game_seconds = 0", "game_seconds must be greater than"),
        ("deals = 2", 'sandbox = "yes"', "sandbox must be a valid boolean"),
        ("deals = 2", 'rank_by = "wins"', "Unknown rank_by 'wins'"),
        ("deals = 2", "series = 0", "series must be greater than"),
        ("move_seconds = 2", "move_seconds = nan", "move_seconds must be a finite number"),
    ],
)
def test_a_faulty_season_is_refused_by_name(db, tmp_path, refused, old, new, telling):
    (tmp_path / "season.toml").write_text(SEASON.replace(old, new), encoding="utf-8")
    message = refused(arena(db, "--season", tmp_path / "season.toml", game="presidency"))
    assert telling in message
    assert "season.toml" in message
    assert not db.exists()


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    """The content of a file in which a standard season has begun."""
    db = tmp_path_factory.mktemp("begun") / "arena.db"
    assert arena(db, "--season", "standard", "--deals", 2) == 0
    return db.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "telling"),
    [
        (["--rule", "tokens=20"], "tokens=[30, 30, 30], not [20, 20, 20]"),
        (["--rule", "players=4"], "players=3, not 4"),
        (["--deals", 1], "deals=2, not 1"),
        (["--seed", 1], "another seed"),
        (["--limit", "move_seconds=9"], "move_seconds=1.0, not 9.0"),
        (["saver", "champion=random"], "taken by a reference"),
        (["--withdraw", "random"], "cannot be withdrawn"),
        (["--withdraw", "nobody"], "Unknown entrant 'nobody'"),
        (["saver", "sniperr"], "did you mean 'sniper'"),
        (["a=saver", "a=sniper"], "two different entrants"),
        (["\x1b[2J=saver"], "printable"),
        (["--owner", "nobody=Ada"], "Unknown entrant 'nobody'"),
        (["--owner", "random=Ada"], "has no owner"),
        (["--entries", "no/such/folder"], "no folder"),
        (["a="], "NAME=SPEC"),
        (["missing.onnx"], "cannot be read"),
        (["no_such_bot.py"], "There is no file no_such_bot.py"),
        (["cmd:"], "entered with its command"),
        (["cmd:no-such-program"], "was not found"),
        (["cmd:sh 'open"], "no closing quotation"),
        (["no_such_module:agent"], "no module no_such_module"),
        (["saver", "--ray", "local"], "HOST:PORT"),
    ],
)
def test_a_refused_request_changes_nothing(db, begun, refused, arguments, telling):
    db.write_bytes(begun)
    assert telling in refused(arena(db, *arguments))
    assert db.read_bytes() == begun


def test_another_game_needs_another_file(db, refused):
    assert arena(db, "random", "paced", "--deals", 1) == 0
    assert "games of paper_auction, not presidency" in refused(arena(db, game="presidency"))


def test_one_entrant_is_told_how_to_find_rivals(db, refused):
    assert "--season standard" in refused(arena(db, "random"))


def test_a_season_does_not_go_on_without_a_reference(db, begun, refused):
    db.write_bytes(begun)
    sql(db, "UPDATE entrants SET spec = 'bygone' WHERE spec = 'paced'")
    assert "without its reference paced" in refused(arena(db, "saver"))


def test_an_address_where_no_cluster_listens_is_refused_at_once(db, refused):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        assert "No Ray cluster answers" in refused(arena(db, "random", "paced", "--ray", address))


@pytest.mark.parametrize("command", [["leaderboard"], ["arena", "paper_auction", "random", "paced"]])
def test_a_file_that_is_not_ours_is_left_alone(tmp_path, refused, command):
    notes, foreign, newer = (tmp_path / name for name in ("notes.txt", "foreign.db", "newer.db"))
    notes.write_text("Not a database, but long enough to be looked at as one.\n" * 9)
    sql(foreign, "CREATE TABLE customers (name)")
    assert arena(newer, "random", "paced", "--deals", 1) == 0
    sql(newer, "PRAGMA user_version = 4")
    for path, telling in (
        (notes, "not a database"),
        (foreign, "not an arena file"),
        (newer, "format 4"),
    ):
        before = path.read_bytes()
        assert telling in refused(main([*command, "--db", str(path)]))
        assert path.read_bytes() == before

"""The static site: what it may write, what it gives away, and how it looks."""

import functools
import http.server
import itertools
import json
import re
import threading

import pytest

from bidzoo.cli.main import main
from bidzoo.eval.arena.entrant import Entrant
from bidzoo.eval.arena.privacy import redacted, with_public_names
from bidzoo.eval.arena.schedule import pack_of
from bidzoo.eval.arena.store import open_store
from bidzoo.eval.leaderboard import leaderboard, text
from bidzoo.eval.leaderboard.page import to_html
from bidzoo.play.site import viewer

from .hosting import PATIENT, arena, bot, write

LONG = "An entrant whose name goes on and on, version {} (final)"
NAMES = [LONG.format(1), LONG.format(2), "<script>document.title='taken'</script>", "../../index"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The arena file and the site's folder."""
    top = tmp_path_factory.mktemp("site")
    entrants = [*map("{}={}".format, NAMES, ["paced", "saver", "random", bot("once", top)]), "--entries"]
    entries = write(top / "entries", {"refused/entry.toml": f'command = "{top}/nothing"'})
    assert arena(top / "a.db", *entrants, entries, "--deals", 2, "--no-trial", *PATIENT) == 0
    assert main(["leaderboard", "--db", str(top / "a.db"), "--site", str(top / "site")]) == 0
    return top / "a.db", top / "site"


@pytest.fixture
def address(site):
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    handler = functools.partial(Quiet, directory=site[1].parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/site/"
        server.shutdown()


@pytest.mark.parametrize(("width", "from_disk"), [(1200, False), (360, True)])
def test_it_is_clicked_through_to_the_end_of_a_game_and_back(site, address, page, width, from_disk):
    def fits():
        return page.evaluate("document.documentElement.scrollWidth") <= width

    failed = []
    page.on("response", lambda response: failed.extend([response.url] * (not response.ok)))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((site[1] / "index.html").as_uri() if from_disk else address)
    assert page.locator("#unfit").inner_text().split("\n") == [
        "refused",
        "The program nothing was not found, or is not executable.",
    ]
    assert "In the first, against " in page.locator("#faults").inner_text()
    assert sorted(page.locator("#ranking .who").all_text_contents()) == sorted(NAMES)
    assert len({*page.locator("#grid thead bdi").all_text_contents()}) == len(NAMES)
    assert page.locator("#ranking .tied").first.is_visible()
    assert fits()
    share = page.get_by_role("columnheader", name="Win share").bounding_box()
    assert share["x"] + share["width"] < width - 12
    page.locator("#ranking .who a", has_text="version 2").click()
    assert page.locator("h1").inner_text() == NAMES[1]
    assert page.locator("#style tbody tr").count() == 4
    assert fits()
    page.locator("#samples a").first.click()
    page.get_by_label("Step", exact=True).press("End")
    assert page.locator("#log li").count() > 5
    assert max(map(len, page.locator(".seat h2").all_inner_texts())) < 24
    assert fits()
    page.get_by_role("link", name="Back").click()
    page.locator("#matchups a", has_text="index").click()
    assert "exited with status 3" in page.locator("#faults").inner_text()
    page.locator(".kicker a").click()
    assert page.title() == "Paper auction"
    assert not failed


def test_it_holds_no_seed_and_shows_no_deal_that_is_still_to_be_played(db, tmp_path, bidzoo, monkeypatch):
    def shown(*flags):
        seeds = []
        monkeypatch.setattr(
            viewer, "viewer_json", lambda game, back: seeds.append(game.seed) or usual(game, back)
        )
        bidzoo("leaderboard", "--db", db, "--site", tmp_path / "site", *flags)
        return {*seeds}

    usual = viewer.viewer_json
    assert arena(db, "random", "paced", f"code={bot('fine', tmp_path)}", "--deals", 2, *PATIENT) == 0
    with open_store(db) as store:
        season, code = store.season(), store.entrant("code")
        packs = [pack_of(season, *pair) for each in store.entrants() for pair in ((code, each), (each, code))]
    shared = {*season.seeds(range(50)).tolist()}
    own = {seed for pack in packs for seed in season.seeds(range(2), pack).tolist()}
    open_season = shown()
    assert open_season & own
    assert not open_season & shared
    published = b"".join(path.read_bytes() for path in (tmp_path / "site").rglob("*") if path.is_file())
    assert not any(str(secret).encode() in published for secret in (season.seed, *shared, *own, *open_season))
    assert shown("--closed") & shared


def test_nothing_that_is_published_holds_the_hosts_folders_or_a_commands_arguments(db, tmp_path, bidzoo):
    files = {
        "private/bot.sh": f'echo "error: {tmp_path}/private/data and $2" >&2',
        "private/net.onnx": "none",
    }
    named = f"cmd:sh {write(tmp_path, files)}/private/bot.sh --key sk-12345678", tmp_path / "private/net.onnx"
    assert arena(db, *named, "random", "--deals", 1, "--no-trial", *PATIENT) == 0
    printed = bidzoo("leaderboard", "--db", db, "--site", tmp_path / "site", "--markdown").out
    assert "| bot.sh |" in printed
    assert "net.onnx is unfit" in printed
    published = printed + "".join(path.read_text() for path in (tmp_path / "site").rglob("*.*"))
    assert "error: data and …" in published
    assert not any(secret in published for secret in ("sk-123", "private/", tmp_path.name))
    assert "Forfeited from seat" in next((tmp_path / "site/entrants").glob("bot-sh*")).read_text()
    assert arena(db, "--withdraw", "bot.sh") == 0


@pytest.mark.parametrize(
    ("command", "label", "message", "published"),
    [
        ("python bot.py --key c2VjcmV0MTIz==", "bot.py", "'--key c2VjcmV0MTIz=='", "'--key …'"),
        ("python bot.py --key=c2VjcmV0MTIz=", "bot.py", "bad c2VjcmV0MTIz=", "bad …"),
        ("sh -c 'KEY=hunter22 python bot.py'", "bot.py", "bot.py: bad hunter22", "bot.py: bad …"),
        ("./bot sk-0123456789abcdef", "bot", "'cut short at sk-0123456789'", "'cut short at …'"),
        ("python 'my bot.py'", "my bot.py", "my bot.py failed", "my bot.py failed"),
    ],
)
def test_a_key_is_kept_out_however_a_command_holds_it(command, label, message, published):
    entrant = Entrant(f"cmd:{command}", "program", f"cmd:{command}", files={label: ""})
    assert with_public_names([entrant])[0].name == label
    assert redacted(message, entrant) == published


def test_a_sample_shows_a_win_and_has_a_new_address_when_it_changes(db, tmp_path, bidzoo):
    def published(*flags):
        board = bidzoo.json("leaderboard", "--db", db, "--site", tmp_path / "site", *flags)
        for row in board["entries"]:
            page = next((tmp_path / "site/entrants").glob(f"{row['name']}-*")).read_text()
            assert (
                "Won from seat" in page
                or max(cell["win_share"] for cell in row["head_to_head"].values()) < 0.4
            )
        return {path.name: path.read_text() for path in (tmp_path / "site/viewer").glob("*.html")}

    assert arena(db, "random", "paced", "saver", "sniper", "reader", "--deals", 5, "--seed", 1) == 0
    before, after = published(), published("--closed")
    assert len(before) == len(after) == 15
    assert all(before[name] == after[name] for name in before.keys() & after.keys())


def test_a_worse_result_never_has_a_milder_colour(db):
    assert (
        arena(db, "random", "paced", "saver", "sniper", "reader", "champion", "--deals", 5, "--seed", 1) == 0
    )
    with open_store(db) as store:
        cells = re.findall(
            r'class="(behind|level|ahead)" style[^>]*>(\d+)<', to_html(leaderboard(store)).decode()
        )
    in_order = [shade for shade, _ in sorted(cells, key=lambda cell: int(cell[1]))]
    assert [shade for shade, _ in itertools.groupby(in_order)] == ["behind", "level", "ahead"]
    assert ("behind", "0") in cells


def test_it_replaces_and_removes_only_its_own_files(db, tmp_path, bidzoo):
    folder = write(tmp_path / "site", {"CNAME": "example.org"})
    assert arena(db, "random", "paced", "saver", "--deals", 1) == 0
    bidzoo("leaderboard", "--db", db, "--site", folder)
    write(folder, {"entrants/mine.html": "by the host"})
    assert arena(db, "--withdraw", "saver") == 0
    bidzoo("leaderboard", "--db", db, "--site", folder)
    assert not [*folder.rglob("saver*")]
    on_disk = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    listed = json.loads((folder / "site.json").read_text())["files"]
    assert on_disk - {*listed} == {"CNAME", "entrants/mine.html", "site.json"}


@pytest.mark.parametrize(
    ("flags", "telling"),
    [
        (["--site", "."], "holds the arena file"),
        (["--site", "theirs"], "index.html is not from an earlier site"),
        (["--site", "entries"], "among the entries"),
        (["--site", "entries/site"], "among the entries"),
        (["--site", "other.db"], "not a folder"),
        (["--site", "new", "--html", "new"], "another flag writes"),
        (["--closed"], "needs --site"),
        (["--html", "."], "it is a folder"),
        (["--html", "other.db"], "a database"),
        (["--csv", "arena.db"], "replace the input"),
        (["--html", "x", "--csv", "x"], "writes the same file"),
        (["--replay", "a", "b", 0, 0, "other.db"], "a database"),
        (["--replay", "a", "b", 0, 0, "."], "it is a folder"),
    ],
)
def test_an_output_that_would_cost_a_file_is_refused(site, tmp_path, bidzoo, monkeypatch, flags, telling):
    files = {
        "arena.db": site[0].read_bytes(),
        "other.db": site[0].read_bytes(),
        "theirs/index.html": b"Hello",
        "entries/refused/entry.toml": b"",
    }
    monkeypatch.chdir(write(tmp_path, files))
    assert telling in bidzoo.refusal("leaderboard", "--db", "arena.db", *flags)
    assert {str(path.relative_to(tmp_path)): path.read_bytes() for path in tmp_path.rglob("*.*")} == files


def test_long_names_are_cut_so_that_they_stay_distinct():
    names = [
        *NAMES,
        *(f"runs/2026/sweep_over_rates/lr_{rate}/agent.onnx" for rate in (1, 2, 10)),
        "x" * 30,
        "x" * 31,
    ]
    short = text.short_names(names).values()
    assert len({*short}) == len(names)
    assert max(map(len, short)) <= text.SHORT_NAME

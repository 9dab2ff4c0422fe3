"""Rank the entrants of an arena file, publish a site, check the games, or save one as a replay."""

import argparse
import shlex
import sys
from pathlib import Path

from rich import box
from rich.table import Table

from bidzoo.cli.common import add_json, console, print_json, progress_bar
from bidzoo.cli.progress import steps_shown
from bidzoo.envs import InputError
from bidzoo.eval.arena.audit import Audit, replay_of, verify
from bidzoo.eval.arena.season import RANKINGS
from bidzoo.eval.arena.store import Store, open_store
from bidzoo.eval.leaderboard import Leaderboard, leaderboard, text
from bidzoo.eval.leaderboard.page import to_html
from bidzoo.support.files import write_atomically
from bidzoo.support.outputs import check_outputs
from bidzoo.support.text import counted, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--db", type=Path, required=True, metavar="FILE", help="a file from `bidzoo arena`")
    add("--html", type=Path, metavar="FILE", help="also write one self-contained page")
    add("--site", type=Path, metavar="DIR", help="also write a static site, with sample games")
    add("--closed", action="store_true", help="the season is over, so the site may show any of its deals")
    add("--rank-by", choices=RANKINGS, help="default: as the season says")
    add("--csv", type=Path, metavar="FILE", help="also write a spreadsheet")
    add("--markdown", action="store_true", help="print a Markdown table")
    add("--verify", action="store_true", help="replay every game first; exit 1 if a result does not follow")
    add(
        "--best-response",
        action="store_true",
        help="first compute and store the missing best responses (up to minutes each)",
    )
    add(
        "--replay",
        nargs=5,
        metavar=("ENTRANT", "RIVAL", "DEAL", "SEAT", "FILE"),
        help="only save one game, for `bidzoo replay`; deals and seats count from 0",
    )
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    with open_store(args.db) as store:
        _check_outputs(args, store)
        if args.replay:
            _save_replay(store, *args.replay)
            return 0
        audit = _verify(store) if args.verify else None
        if audit and audit.problems:
            _print_problems(audit, args.json)
            return 1
        if args.best_response:
            _add_best_responses(store)
        board = leaderboard(store, args.rank_by)
        if args.site:
            _write_site(store, board, args.site, args.closed)
    for path, write in ((args.html, to_html), (args.csv, text.to_csv)):
        if path:
            write_atomically(path, write(board))
    if args.json:
        print_json(board.as_json() | ({"verified_games": audit.games, "problems": []} if audit else {}))
    elif args.markdown:
        print(text.to_markdown(board), end="")
    else:
        _print_board(board)
        if audit:
            print(f"Verified {counted(audit.games, 'game')}: every result follows from its moves.")
    return 0


def _check_outputs(args: argparse.Namespace, store: Store) -> None:
    outputs = {"--html": args.html, "--csv": args.csv, "--replay": args.replay and args.replay[-1]}
    inputs = [
        args.db,
        *(Path(each.folder, name) for each in store.versions().values() for name in each.files),
    ]
    check_outputs(outputs, inputs, replaces={"--html": "page", "--csv": "table", "--replay": "replay"})
    if args.closed and not args.site:
        raise InputError("--closed says what a site may show, so it needs --site.")
    if args.site:
        from bidzoo.play.site import check_site_folder

        check_site_folder(
            args.site,
            args.db,
            [Path(each.origin) for each in store.roster() if each.origin],
            filter(None, outputs.values()),
        )


def _write_site(store: Store, board: Leaderboard, folder: Path, closed: bool) -> None:
    from bidzoo.play.site import write_site  # it brings the table along

    with steps_shown("Writing pages", "entrant") as show:
        write_site(store, board, folder, closed, show)
    print(f"To see the site, open {folder / 'index.html'}", file=sys.stderr)


def _save_replay(store: Store, entrant: str, rival: str, deal: str, seat: str, path: str) -> None:
    if not all(number.isdecimal() and len(number) < 10 for number in (deal, seat)):
        raise InputError("--replay takes ENTRANT RIVAL DEAL SEAT FILE, with whole numbers for DEAL and SEAT.")
    replay_of(store, entrant, rival, int(deal), int(seat)).save(path)
    print(f"To watch it: bidzoo replay {shlex.quote(path)}", file=sys.stderr)


def _verify(store: Store) -> Audit:
    with steps_shown("Replaying", "game") as show:
        return verify(store, show)


def _print_problems(audit: Audit, as_json: bool) -> None:
    if as_json:
        print_json({"verified_games": audit.games, "problems": audit.problems})
    else:
        total = f"{counted(len(audit.problems), 'problem')} in {counted(audit.games, 'game')}."
        print(*map(printable, audit.problems), total, sep="\n")


def _add_best_responses(store: Store) -> None:
    from bidzoo.eval.leaderboard.responses import add_best_responses  # the solver is slow to import

    with progress_bar() as bar:
        task = bar.add_task("Best responses", total=1)
        passed_over = add_best_responses(
            store, lambda name, part: bar.update(task, completed=part, description=printable(name))
        )
    for name, reason in passed_over.items():
        print(printable(f"No best response to {name}: {reason}."), file=sys.stderr)


def _print_board(board: Leaderboard) -> None:
    table, cells = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1)), text.columns(board)
    for heading, write in cells.items():
        if heading in text.WORDY:
            table.add_column(heading, overflow="fold")
        else:  # a figure is never broken or cut short
            widest = max(map(len, (*heading.split(), *map(write, board.rows))))
            table.add_column(heading, justify="right", width=widest)
    for row in board.rows:
        table.add_row(*(printable(write(row)) for write in cells.values()))
    out = console()
    if not out.is_terminal:
        out.width = 200
    out.print(printable(text.title(board)), style="bold")
    out.print(table, text.summary(board), sep="")
    for note in text.notes(board):
        print(printable(note))
    for row in board.rows:
        for fault in row.fault_kinds:
            how_many, game = counted(fault["count"], "fault"), shlex.join(map(str, fault["game"]))
            print(printable(f"{row.name}: {how_many} ({fault['kind']}). In `{game}` it {fault['first']}."))

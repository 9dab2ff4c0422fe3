"""Rank the entrants of an arena file, check its games, or save one as a replay."""

import argparse
import shlex
import sys
from pathlib import Path

from rich import box
from rich.table import Table

from bidzoo.cli.common import add_json, console, print_json, progress_bar
from bidzoo.envs import InputError
from bidzoo.eval.arena.audit import Audit, replay_of, verify
from bidzoo.eval.arena.store import Store, open_store
from bidzoo.eval.leaderboard import Leaderboard, leaderboard, text
from bidzoo.eval.leaderboard.page import to_html
from bidzoo.support.files import write_atomically
from bidzoo.support.text import counted, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--db", type=Path, required=True, metavar="FILE", help="a file from `bidzoo arena`")
    add("--html", type=Path, metavar="FILE", help="also write one self-contained page")
    add("--csv", type=Path, metavar="FILE", help="also write a spreadsheet")
    add("--markdown", action="store_true", help="print a Markdown table")
    add("--verify", action="store_true", help="replay every game first; exit 1 if a result does not follow")
    add(
        "--best-response",
        action="store_true",
        help="first compute and store the missing best responses (Paper auction; up to minutes each)",
    )
    add(
        "--replay",
        nargs=5,
        metavar=("ENTRANT", "RIVAL", "DEAL", "SEAT", "FILE"),
        help="only save one game, for `bidzoo replay`; deals and seats count from 0",
    )
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    for path in (args.html, args.csv, args.replay and Path(args.replay[-1])):
        if path and path.exists() and args.db.exists() and path.samefile(args.db):
            raise InputError(f"{path} is the arena file itself; write to another.")
    with open_store(args.db) as store:
        if args.replay:
            _save_replay(store, *args.replay)
            return 0
        audit = _verify(store) if args.verify else None
        if audit and audit.problems:
            _print_problems(audit, args.json)
            return 1
        if args.best_response:
            _add_best_responses(store)
        board = leaderboard(store)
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


def _save_replay(store: Store, entrant: str, rival: str, deal: str, seat: str, path: str) -> None:
    if not all(number.isdecimal() and len(number) < 10 for number in (deal, seat)):
        raise InputError("--replay takes ENTRANT RIVAL DEAL SEAT FILE, with whole numbers for DEAL and SEAT.")
    replay_of(store, entrant, rival, int(deal), int(seat)).save(path)
    print(f"To watch it: bidzoo replay {shlex.quote(path)}", file=sys.stderr)


def _verify(store: Store) -> Audit:
    with progress_bar() as bar:
        task = bar.add_task("Replaying", total=None)
        return verify(store, lambda done, total: bar.update(task, completed=done, total=total))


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
            widest = max(map(len, (*heading.split(), *map(write, board.entries))))
            table.add_column(heading, justify="right", width=widest)
    for row in board.entries:
        table.add_row(*(printable(write(row)) for write in cells.values()))
    out = console()
    if not out.is_terminal:
        out.width = 200
    out.print(printable(text.title(board)), style="bold")
    out.print(table, text.summary(board), sep="")
    for row in board.entries:
        for fault in row.fault_kinds:
            how_many, game = counted(fault["count"], "fault"), shlex.join(map(str, fault["game"]))
            print(printable(f"{row.name}: {how_many} ({fault['kind']}). In `{game}` it {fault['first']}."))

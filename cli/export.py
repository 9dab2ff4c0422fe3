"""Write a trained agent for a frontend. js is one ES module with no dependencies, with TypeScript types
beside it. onnx is one file for game engines, with test vectors beside it."""

import argparse
from pathlib import Path

from bidzoo.cli import common
from bidzoo.play.frontends.export.writing import ENDINGS, export, game_for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser)
    parser.add_argument(
        "agent",
        metavar="AGENT",
        help="champion, medium or easy; or an .onnx file or a run folder, which brings its own rules",
    )
    parser.add_argument("--format", metavar="|".join(ENDINGS), help="by default, as the ending of --out says")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="ends in .mjs, .js or .onnx")
    common.add_json(parser)


def run(args: argparse.Namespace) -> None:
    game = game_for(args.agent, args.game, common.read_pairs(args.rule, "--rule"))
    written = export(args.agent, game, args.out, args.format)
    if args.json:
        common.print_json({"files": [{"path": str(path), "bytes": path.stat().st_size} for path in written]})
        return
    for path in written:
        print(f"Wrote {path} ({path.stat().st_size / 1000:,.0f} kB).")

"""The champions against every heuristic, and the strength of the levels, as Markdown tables."""

import argparse

from bidzoo.agents import load_for
from bidzoo.agents.heuristics import resolve_expert, roster_of
from bidzoo.envs import make_game
from bidzoo.eval.benchmark import Result, measure, standard_opponents

SEED = 2027  # no run was trained or chosen on these deals
GAMES_A_ROW = {"paper_auction": 24_000, "presidency": 1_200}
PLAYERS = (3, 4)


def play(name: str, players: int, agent: str, opponent: str, games: int) -> Result:
    game = make_game(name, players=players)
    return measure(game, load_for(agent, game), load_for(opponent, game), games, SEED)


def cell(result: Result) -> str:
    return (
        f"{result.win_share:.3f} ± {max(result.high - result.win_share, result.win_share - result.low):.3f}"
    )


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=GAMES_A_ROW)
    name = parser.parse_args().game
    games, tables = GAMES_A_ROW[name], [f"{players} players" for players in PLAYERS]
    row("`champion` against a table of", *tables)
    row(*["---"] * 3)
    for opponent in standard_opponents(make_game(name)):
        if opponent != "expert":
            cells = [
                cell(play(name, players, "champion", opponent, games))
                + (
                    " (`expert`)"
                    if resolve_expert("expert", make_game(name, players=players)) == opponent
                    else ""
                )
                for players in PLAYERS
            ]
            row(f"`{opponent}`" + (", held out" if opponent in roster_of(name).held_out else ""), *cells)
    print()
    row("Level", "Against a table of", *tables)
    row(*["---"] * 4)
    for opponent in ("random", "expert", "champion"):
        for level in ("easy", "medium"):
            cells = [cell(play(name, players, level, opponent, games // 4)) for players in PLAYERS]
            row(f"`{level}`", f"`{opponent}`", *cells)


if __name__ == "__main__":
    main()

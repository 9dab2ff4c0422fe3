"""Under the standard rules: the champions against every heuristic, and the levels against each other.

python benchmarks/champions.py GAME
"""

import argparse
from typing import Any

from results import plus_minus, table, write_section

from bidzoo.agents import load_for
from bidzoo.agents.heuristics import resolve_expert, roster_of
from bidzoo.envs import Game, make_game
from bidzoo.eval.benchmark import measure, standard_opponents
from bidzoo.solve import best_response

SEED = 2027  # no run was trained or chosen on these deals
TITLES = {"paper_auction": "The Paper auction", "presidency": "Presidency"}
GAMES_A_CELL = {"paper_auction": 24_000, "presidency": 1_200}
SPECIALISTS = {"paper_auction": (3, 4, 5, 6), "presidency": (3, 4)}
LADDER = ("random", "easy", "expert", "medium", "champion")


def share(game: Game[Any], agent: str, opponent: str, games: int) -> str:
    return plus_minus(measure(game, load_for(agent, game), load_for(opponent, game), games, SEED))


def against_heuristics(tables: dict[str, Game[Any]], games: int) -> str:
    """The champion's win share, with a column for each of `tables`."""
    some_game, rows = next(iter(tables.values())), []
    for opponent in standard_opponents(some_game):
        if opponent != "expert":
            cells = (
                share(game, "champion", opponent, games)
                + (" (`expert`)" if resolve_expert("expert", game) == opponent else "")
                for game in tables.values()
            )
            held_out = opponent in roster_of(some_game).held_out
            rows.append([f"`{opponent}`" + (", held out" if held_out else ""), *cells])
    return table(["`champion` against a table of", *tables], rows)


def ladder(game: Game[Any], title: str, games: int) -> str:
    """Each row's agent against a table of each column's."""
    rows = (
        [f"`{agent}`", *("" if rival == agent else share(game, agent, rival, games) for rival in LADDER)]
        for agent in LADDER
    )
    return table([title, *(f"`{rival}`" for rival in LADDER)], rows)


def best_responses(tables: dict[str, Game[Any]]) -> str:
    rows = []
    for title, game in tables.items():
        found = best_response(load_for("champion", game))
        method = "Exact" if found.exact else f"Certain bounds, {found.high - found.win_share:.4f} apart"
        rows.append([title, f"{found.fair_share:.3f}", f"{found.win_share:.3f}", method])
    return table(["A table of champions", "Fair share", "The best response to it", "Method"], rows)


def with_two_players(games: int) -> str:
    game = make_game("paper_auction", players=2)
    taken = share(game, "champion", "optimal", games)
    return f"With two players the champion is the general network, and takes {taken} against `optimal`."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("game", choices=TITLES)
    name = parser.parse_args().game
    games = GAMES_A_CELL[name]
    specialists = {f"{players} players": make_game(name, players=players) for players in SPECIALISTS[name]}
    tables = {title: game for title, game in specialists.items() if game.players <= 4}
    paragraphs = [
        f"Win shares over {games:,} games, with the seats rotated. The fair share is one over the "
        "number of players.",
        against_heuristics(specialists, games),
        f"The levels in both directions, over {games // 2:,} games: the row's agent holds one seat, against "
        "a table of the column's.",
        *(ladder(game, title, games // 2) for title, game in tables.items()),
    ]
    if name == "paper_auction":
        paragraphs += [best_responses(tables), with_two_players(games)]
    write_section(f"{TITLES[name]} under the standard rules", *paragraphs)


if __name__ == "__main__":
    main()

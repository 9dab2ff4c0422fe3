"""OpenSpiel's best response and NashConv, on the whole game tree with its sealed bids as information sets."""

import itertools

import pyspiel
import pytest

from bidzoo.envs.positions import state_from
from bidzoo.solve import best_response, solve


class Gambit:
    """Writes the published rules as a Gambit tree, and an agent as a policy on it. Nothing is merged."""

    def __init__(self, game, agent):
        self.game, self.agent = game, agent
        self.mixes, self.numbers = {}, itertools.count(1)
        self.infosets = [itertools.count(1) for _ in range(game.players)]
        names = " ".join(f'"{seat}"' for seat in range(game.players))
        self.lines = [f'EFG 2 R "Paper auction" {{ {names} }} ""']
        self.draw(game.options.prizes, [{"tokens": budget, "points": 0} for budget in game.options.tokens])
        self.tree = pyspiel.load_efg_game("\n".join(self.lines))
        self.policy = {}
        self.read_policy(self.tree.new_initial_state())

    def chance(self, ways):
        branches = " ".join(f'"way{way}" 1/{ways}' for way in range(ways))
        self.lines.append(f'c "" {next(self.numbers)} "" {{ {branches} }} 0')

    def draw(self, bag, players):
        if not bag:
            standings = [(player["points"], player["tokens"]) for player in players]
            shares = (
                f"{(own == max(standings)) / standings.count(max(standings)):.15f}" for own in standings
            )
            self.lines.append(f't "" {next(self.numbers)} "" {{ {" ".join(shares)} }}')
            return
        self.chance(len(bag))
        for place, prize in enumerate(bag):
            position = {"prize": prize, "bag": bag[:place] + bag[place + 1 :], "players": players}
            self.start_round(position, list(range(len(players))), 0)

    def start_round(self, position, seats, rebids):
        tie = {"tie": {"seats": seats, "rebids": rebids}} if rebids else {}
        state, infosets = state_from(self.game, position | tie, 0), {}
        for seat in seats:
            infosets[seat] = next(self.infosets[seat])
            seen = self.game.observe(state, seat, True)
            mix = self.agent.probabilities(seen["observation"][None], seen["action_mask"][None])[0]
            self.mixes[f"{seat}/{infosets[seat]}"] = mix.astype(float) / mix.astype(float).sum()
        self.bid(position, infosets, rebids, {})

    def bid(self, position, infosets, rebids, bids):
        if len(bids) == len(infosets):
            self.settle(position, rebids, bids)
            return
        seat = list(infosets)[len(bids)]
        legal = range(position["players"][seat]["tokens"] + 1)
        names = " ".join(f'"{bid}"' for bid in legal)
        self.lines.append(f'p "" {seat + 1} {infosets[seat]} "{seat}/{infosets[seat]}" {{ {names} }} 0')
        for bid in legal:
            self.bid(position, infosets, rebids, bids | {seat: bid})

    def settle(self, position, rebids, bids):
        top = [seat for seat, bid in bids.items() if bid == max(bids.values())]
        if len(top) > 1 and rebids < self.game.options.max_rebids:
            self.start_round(position, top, rebids + 1)
            return
        self.chance(len(top))
        for buyer in top:
            players = [dict(player) for player in position["players"]]
            players[buyer]["tokens"] -= bids[buyer]
            players[buyer]["points"] += position["prize"]
            self.draw(position["bag"], players)

    def read_policy(self, state):
        if state.current_player() >= 0:
            infoset = state.information_state_string()
            mix = self.mixes[infoset.rpartition("-")[2]]
            self.policy[infoset] = [
                (action, mix[int(state.action_to_string(action))]) for action in state.legal_actions()
            ]
        for action in state.legal_actions():
            self.read_policy(state.child(action))


GAMES = [
    {"players": 2, "tokens": (3, 2), "prizes": (1, 2), "max_rebids": 1},
    {"players": 2, "tokens": (3, 2), "prizes": (1, 2, 3), "max_rebids": 0},
    {"players": 3, "tokens": (2, 1, 1), "prizes": (1, 1), "max_rebids": 1},
    {"players": 3, "tokens": 2, "prizes": (1, 2), "max_rebids": 0},
]


@pytest.mark.parametrize("rules", GAMES, ids=str)
def test_best_response(auction, quirky, rules):
    game = auction(**rules)
    agent = quirky(game)
    gambit = Gambit(game, agent)
    start = gambit.tree.new_initial_state()
    expected = [
        pyspiel.TabularBestResponse(gambit.tree, seat, gambit.policy).value_from_state(start)
        for seat in range(game.players)
    ]
    found = best_response(agent).by_seat
    assert found == pytest.approx(expected, abs=1e-6)
    assert 0.05 < sum(found) - 1 == pytest.approx(pyspiel.nash_conv(gambit.tree, gambit.policy), abs=1e-6)


@pytest.mark.parametrize("rules", GAMES, ids=str)
def test_a_solution_has_no_nash_conv(auction, rules):
    game = auction(**rules)
    gambit = Gambit(game, solve(game).agent)
    assert pyspiel.nash_conv(gambit.tree, gambit.policy) < (1e-9 if game.players == 2 else 1e-3)

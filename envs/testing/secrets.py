"""Checks that nothing shows a seat what it may not know."""

from bidzoo.envs import AecGame
from bidzoo.envs.testing.playing import decisions, moments, sight, started


def a_view_starts_a_game_with_other_secrets_that_looks_the_same(env: AecGame, seed: int) -> None:
    twin = started(env.game, 0)
    for number in moments(env, seed):
        for agent in {env.agent_selection, f"player_{number % env.game.players}"}:
            view = env.view(agent)
            assert "seed" not in view
            twin.reset(seed=number, options={"position": view})
            assert twin.agent_selection == env.agent_selection
            assert sight(twin, agent) == sight(env, agent)
            assert twin.view(agent) == view == twin.events(agent)[0]["view"]
            assert twin.infos == env.infos
            assert twin.render() == env.render()


def a_sealed_choice_shows_to_nobody_else(env: AecGame, seed: int) -> None:
    first, second = started(env.game, 0), started(env.game, 0)
    for action in decisions(env, seed):
        chooser, before = env.agent_selection, env.position()
        for twin, choice in ((first, action), (second, max(env.legal_actions(chooser).values()))):
            twin.reset(options={"position": before})
            twin.step(choice)
        if "answered" in first.position():
            assert first.render() == second.render()
            assert (first.infos, first.rewards) == (second.infos, second.rewards)
            assert first.events("all", since=1) == []
            for rival in set(env.agents) - {chooser}:
                assert sight(first, rival) == sight(second, rival)
                assert first.view(rival) == second.view(rival)


def a_seat_is_told_what_an_onlooker_is_and_its_own_secrets(env: AecGame, seed: int) -> None:
    list(decisions(env, seed))
    for seat, agent in enumerate(env.possible_agents):
        for own, public, whole in zip(env.events(agent), env.events(), env.events("all"), strict=True):
            expected = dict(whole if public.get("seat") == seat else public)
            for name in public:
                if public[name] != whole[name] and public[name] == [None] * env.game.players:
                    expected[name] = [entry if at == seat else None for at, entry in enumerate(whole[name])]
            assert own == expected


CHECKS = (
    a_view_starts_a_game_with_other_secrets_that_looks_the_same,
    a_sealed_choice_shows_to_nobody_else,
    a_seat_is_told_what_an_onlooker_is_and_its_own_secrets,
)

"""Views as the server reads and answers them, without the server."""

from bidzoo.play.frontends.short_views import asker, views_of


def decision_in(game, view, seat):
    return views_of(game).decision(view, seat)


def probabilities(agent, decision, only=None):
    return views_of(agent.game).chances(decision, asker(agent), only)

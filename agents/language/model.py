"""A language model as an agent."""

from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from bidzoo.agents.base import Agent
from bidzoo.agents.specs import MODEL, WHERE_MODELS_PLAY
from bidzoo.envs import Game, InputError
from bidzoo.envs.text.dialogue import Reply
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown
from bidzoo.support.text import printable

if TYPE_CHECKING:
    from bidzoo.agents.language.service import Service

_LONGEST_NAME = 190


class LanguageModel(Agent):
    """It has no probabilities: whoever plays its games asks it in words, as `Talks` does."""

    def __init__(self, game: Game[Any], model: str, service: "Service") -> None:
        super().__init__(game, f"{MODEL}{model}")
        self.model, self.service = read_model_name(model), service

    def ask(self, text: str, occasion: object) -> Future[Reply]:
        return self.service.ask(self.model, text, occasion)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        raise InputError(f"{self.name} is a language model, and {WHERE_MODELS_PLAY}.")


def read_model_name(model: str) -> str:
    if not 0 < len(model.strip()) <= _LONGEST_NAME or printable(model) != model:
        raise InputError(f"{MODEL} must be followed by the name of a model, not {shown(model)}.")
    return model.strip()

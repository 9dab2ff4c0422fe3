"""Real trivia for people: the shipped questions, a reader for one's own, and the deck that deals them."""

from bidzoo.envs.presidency_v0.questions.deck import Deck
from bidzoo.envs.presidency_v0.questions.question import Question
from bidzoo.envs.presidency_v0.questions.reading import read_questions, shipped_questions

__all__ = ["Deck", "Question", "read_questions", "shipped_questions"]

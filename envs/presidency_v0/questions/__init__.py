"""Real trivia: the shipped questions, a reader for one's own, and the deck that deals them."""

from bidzoo.envs.presidency_v0.questions.deck import Deck, named_subjects, subjects_of
from bidzoo.envs.presidency_v0.questions.question import Question
from bidzoo.envs.presidency_v0.questions.reading import read_questions, shipped_questions

__all__ = ["Deck", "Question", "named_subjects", "read_questions", "shipped_questions", "subjects_of"]

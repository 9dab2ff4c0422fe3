"""Real trivia for people: the shipped questions, a reader for one's own, and the deck that deals them."""

from bidzoo.play.questions.deck import Deck
from bidzoo.play.questions.question import Question
from bidzoo.play.questions.reading import read_questions, shipped_questions

__all__ = ["Deck", "Question", "read_questions", "shipped_questions"]

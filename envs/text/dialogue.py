"""One game as requests and replies: the part of playing by text that calls nobody and waits for nothing."""

from collections.abc import Collection
from typing import Any, NamedTuple

from bidzoo.envs.events import News
from bidzoo.envs.game import Game
from bidzoo.envs.positions import view_of
from bidzoo.envs.replay import GIVE_UP, MAX_REMARK, Move, Remark, asked_seat
from bidzoo.envs.text import narrator_type, prompts
from bidzoo.envs.text.narrator import YOU, Narrator
from bidzoo.envs.text.quiz import Card, Quizmaster
from bidzoo.envs.text.reading import ANSWER, MOVE, UnreadableError, read_answer, read_move
from bidzoo.envs.text.transcript import Counts
from bidzoo.support.arrays import Array

TRIES = 3


class Reply(NamedTuple):
    text: str
    reasoning: str = ""
    """What a service sends apart from the text. It is shown, and never searched for a move."""
    cut_off: bool = False
    prompt_tokens: int = 0
    reply_tokens: int = 0


class Dialogue:
    """Gets one move at a time ready: `begin` it, `hear` a reply while a `seat` is asked, then play `move`.

    Any seat's move may need a model's answer, as when a rival opens a debate. Tell it of all that happens,
    the deal too, with `follow`.

    Args:
        game: The game and its rules.
        seats: Those that play by text.
        quizmaster: Puts real questions. Those for other seats are left to the caller.
    """

    def __init__(self, game: Game[Any], seats: Collection[int], quizmaster: Quizmaster | None = None) -> None:
        self.game, self.quizmaster = game, quizmaster
        self.counts = {seat: Counts(games=1) for seat in seats}
        self.seat: int | None = None
        """Who must reply next."""
        self.move: Move | None = None
        self.complaint = ""
        """Why the last reply could not be used."""
        self._narrators = {seat: self._narrator(seat) for seat in seats}
        self._state = game.blank_states(0)
        self._card: Card | None = None
        self._remarks: list[Remark] = []
        self._failed = 0

    def follow(self, news: News) -> None:
        for seat, narrator in self._narrators.items():
            narrator.hear(news.told_to(seat))

    def begin(self, state: Array, move: Move | None = None) -> None:
        """With the `move` if it has been chosen elsewhere, or else by asking for one."""
        self._state, self.move, self._failed, self.complaint = state, move, 0, ""
        self._remarks = list(move.remarks) if move else []
        self._go_on()

    def forced(self, state: Array) -> Move | None:
        """The asked seat's move, if it has no choice."""
        only, *others = self.legal_moves(state).values()
        return None if others else Move(asked_seat(state), only)

    def legal_moves(self, state: Array) -> dict[str, str]:
        """The asked seat's actions, by what a reply calls them. Of two that read alike, the first stands."""
        seat, moves = asked_seat(state), dict[str, str]()
        for action in self.game.legal_actions(state, seat, asked=True):
            moves.setdefault(self._narrators[seat].spelled(action), action)
        return moves

    def request(self) -> str:
        """The text for `seat`."""
        assert self.seat is not None
        narrator = self._narrators[self.seat]
        if self._card:
            text = prompts.question_prompt(narrator, self._card)
            lines = [f"{ANSWER}: {letter}" for letter in self._card.choices]
        else:
            view, moves = view_of(self.game, self._state, self.seat), self.legal_moves(self._state)
            text = prompts.move_prompt(narrator, view, [*moves.values()], self._shown())
            lines = [f"{MOVE}: {move}" for move in moves]
        return (
            prompts.asked_again(text, self.complaint, TRIES - self._failed, lines) if self._failed else text
        )

    def describe(self, state: Array, seat: int) -> str:
        """The text for a seat that is not asked."""
        return prompts.move_prompt(self._narrators[seat], view_of(self.game, state, seat), [])

    def hear(self, reply: Reply) -> None:
        assert self.seat is not None
        seat, counts, meant = self.seat, self.counts[self.seat], None
        counts.replies += 1
        counts.prompt_tokens += reply.prompt_tokens
        counts.reply_tokens += reply.reply_tokens
        try:
            meant = self._read(seat, reply)
        except UnreadableError as error:
            counts.unreadable += 1
            counts.cut_off += reply.cut_off
            self._failed, self.complaint = self._failed + 1, str(error)
            self._note(seat, reply, f"A reply could not be used: {error}.")
            if self._failed < TRIES:
                return
        if self._card:
            self._judge(self._card, reply, meant)
        elif meant is None:
            counts.forfeits += 1
            self.move = Move(seat, GIVE_UP)
        else:
            shown = self._shown()
            self._note(seat, reply, f"The question that was missed: {shown.text}" if shown else "")
            self.move = Move(seat, meant)
        self._failed = 0
        self._go_on()

    def _read(self, seat: int, reply: Reply) -> str:
        if reply.cut_off:  # its "bid 1" may have been on the way to "bid 12.5"
            raise UnreadableError("it was cut off at the limit on its length, so it must be shorter")
        if self._card:
            return read_answer(reply.text, self._card.choices)
        moves, view = self.legal_moves(self._state), view_of(self.game, self._state, seat)
        return moves[read_move(reply.text, prompts.spellings(self._narrators[seat], view, moves))]

    def _judge(self, card: Card, reply: Reply, given: str | None) -> None:
        """No answer is a wrong one, as when a person's time runs out."""
        assert self.quizmaster
        assert self.move
        self.move, right = self.quizmaster.judge(self._state, self.move, card, given)
        self.counts[card.seat] += Counts(
            questions=1,
            questions_right=int(right),
            challenges=int(card.challenge),
            challenges_right=int(card.challenge and right),
        )
        said = "gave no answer" if given is None else f"answered {given}"
        verdict = "which is right" if right else f"and the right one is {card.answer}"
        choices = "".join(f" {letter}. {text}." for letter, text in card.choices.items())
        about = f"{card.text}{choices} The model {said}, {verdict}."
        self._note(card.seat, Reply("") if given is None else reply, about)

    def _go_on(self) -> None:
        self._card = None
        if self.move is None:
            self.seat = asked_seat(self._state)
            return
        card = self.quizmaster.due(self._state, self.move) if self.quizmaster else None
        if card and card.seat in self.counts:
            self._card, self.seat = card, card.seat
        else:
            self.move, self.seat = self.move._replace(remarks=tuple(self._remarks)), None

    def _shown(self) -> Card | None:
        return self.quizmaster.shown(self._state) if self.quizmaster else None

    def _note(self, seat: int, reply: Reply, about: str) -> None:
        text = "\n\n".join(filter(None, (reply.reasoning.strip(), reply.text.strip())))
        self._remarks.append(Remark(seat, _shortened(about), _shortened(text)))

    def _narrator(self, seat: int) -> Narrator:
        names = [YOU if other == seat else f"player_{other}" for other in range(self.game.players)]
        narrator = narrator_type(self.game)(self.game, names, seat)
        if self.quizmaster:
            narrator.labels, narrator.quizzed = self.quizmaster.labels, self.quizmaster.seats
        return narrator


def _shortened(text: str) -> str:
    half = MAX_REMARK // 2 - 5
    return text if len(text) <= MAX_REMARK else f"{text[:half]} […] {text[-half:]}"

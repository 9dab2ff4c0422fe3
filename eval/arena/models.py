"""Language models in an arena: who they are, and what is stored of their games."""

import json
import zlib
from typing import Any

from bidzoo.agents.language import LanguageModel, Service
from bidzoo.agents.specs import MODEL
from bidzoo.envs import Game, InputError
from bidzoo.envs.replay import MAX_BYTES, read_labels, read_move, written_move
from bidzoo.envs.text.transcript import Counts, Transcript
from bidzoo.eval.arena.entrant import Entrant, hash_json
from bidzoo.support import fields
from bidzoo.support.formats import check_format

FORMAT = 1
"""Of a transcript."""


def model_for(spec: str, game: Game[Any], service: Service) -> LanguageModel:
    return service.model(game, spec.removeprefix(MODEL))


def hash_of_model(model: LanguageModel) -> str:
    """By its name and all that bears on its replies. Where it is served is never stored."""
    settings, questions = model.service.settings, model.service.questions
    return hash_json(
        [model.name, settings.temperature, settings.reply_tokens, questions and repr([*questions])]
    )


def model_entrant(name: str, model: LanguageModel) -> Entrant:
    return Entrant(name, "model", model.name, hash_of_model(model))


def packed(transcript: Transcript) -> tuple[str, bytes]:
    """Its counts, which a leaderboard reads of every game, and the rest."""
    counts = {seat: vars(own) for seat, own in transcript.counts.items()}
    rest = {"format": FORMAT, "labels": transcript.labels, "moves": list(map(written_move, transcript.moves))}
    return json.dumps(counts), zlib.compress(json.dumps(rest).encode())


def unpacked(game: Game[Any], content: bytes) -> Transcript:
    """Without its counts."""
    try:
        given = json.loads(zlib.decompressobj().decompress(content, MAX_BYTES))
        check_format(given["format"], FORMAT, "A transcript")
        listed = fields.listing(given["moves"], "A transcript's moves", 0, MAX_BYTES)
        moves = [read_move(move, f"Move {number}", game) for number, move in enumerate(listed, 1)]
        return Transcript(moves, {}, read_labels(given["labels"]))
    except InputError:
        raise
    except (zlib.error, ValueError, TypeError, KeyError, RecursionError):
        raise InputError("A stored transcript is damaged.") from None


def read_counts(written: str) -> dict[int, Counts]:
    try:
        return {
            int(seat): Counts(**{name: fields.whole(count, name, 0, 2**62) for name, count in own.items()})
            for seat, own in json.loads(written).items()
        }
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InputError("The stored counts of a language model's game are damaged.") from None

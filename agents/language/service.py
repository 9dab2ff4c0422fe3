"""Calls of language models: several at once, tried again when they fail, and paid for only once."""

import hashlib
import json
import os
import queue
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self

from bidzoo.agents.language.client import Client, FailedCallError
from bidzoo.agents.language.journal import NOWHERE, Journal
from bidzoo.agents.language.model import LanguageModel
from bidzoo.agents.language.settings import Settings
from bidzoo.envs import Game, InputError
from bidzoo.envs.text.dialogue import Reply

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 10
_LONGEST_ASKED_WAIT = 600

_Job = tuple[Future[Reply], str, str, str]
"""Where the reply goes, its digest, the model and the text."""


class ServiceError(InputError):
    """The service refuses, or stays down. No game is lost by it."""


class Service:
    """The one that `OPENAI_BASE_URL` and `OPENAI_API_KEY` name. Use it in a `with` block.

    Args:
        questions: For a game with trivia, what `read_questions` gave; by default the game's own.
        replies: A file that keeps every reply for good. By default they are kept until the block ends well.
        settings: The fields of `Settings`.
    """

    def __init__(
        self, *, questions: Any = None, replies: str | os.PathLike[str] | None = None, **settings: Any
    ) -> None:
        self.settings, self.questions = Settings(**settings), questions
        self.calls = self.reused = 0
        """Replies that have come from the service, and from an earlier run."""
        self.on_reply: Callable[[], None] = lambda: None
        self.on_notice: Callable[[str], None] = lambda _: None
        """Told once of each kind of trouble. Both may be called from any thread."""
        self._client = Client(self.settings)
        self.host = self._client.host
        self._journal = Journal(None if replies is None else Path(replies))
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._closing, self._lock = threading.Event(), threading.Lock()
        self._last_success = 0.0
        self._told: set[str] = set()

    def model(self, game: Game[Any], name: str) -> LanguageModel:
        return LanguageModel(game, name, self)

    def ask(self, model: str, text: str, occasion: object) -> Future[Reply]:
        """`occasion` is JSON that tells this request from the same text in another game, or later in this."""
        if self._closing.is_set():
            raise InputError("The service has been closed; play inside its `with` block.")
        asked = [model, self.settings.temperature, self.settings.reply_tokens, occasion, text]
        digest, future = hashlib.sha256(json.dumps(asked).encode()).hexdigest(), Future[Reply]()
        is_new = not self._journal.is_used(digest)
        if kept := self._journal.find(digest):
            if is_new:
                self._notice(f"Replies of an earlier run are taken from {self._journal.path}, at no cost.")
                self.reused += 1
                self.on_reply()
            future.set_result(kept)
            return future
        self._jobs.put((future, digest, model, text))
        if len(self._threads) < self.settings.calls_at_once:
            # Not an executor, whose threads would keep Ctrl-C waiting for a call that hangs.
            self._threads.append(threading.Thread(target=self._work, daemon=True))
            self._threads[-1].start()
        return future

    def settle(self) -> None:
        """The games so far have been stored, so their replies need not be kept."""
        self._journal.settle()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._closing.set()
        for _thread in self._threads:
            self._jobs.put(None)
        if kind is None:
            self.settle()
        elif issubclass(kind, Exception):
            for thread in self._threads:  # the calls that are under way will be charged for
                thread.join()
        self._journal.close()
        self._client.close()

    def _work(self) -> None:
        while (job := self._jobs.get()) and not self._closing.is_set():
            future, digest, model, text = job
            try:
                reply = self._insist(model, text)
                self._journal.keep(digest, reply)
                with self._lock:
                    self.calls += 1
                    self.on_reply()
                future.set_result(reply)
            except Exception as error:
                future.set_exception(error)

    def _insist(self, model: str, text: str) -> Reply:
        """A service is down once no call at all has succeeded for `retry_seconds`."""
        first_failure, wait, patience = None, _FIRST_WAIT, self.settings.retry_seconds
        while True:
            try:
                reply = self._client.call(model, text)
            except FailedCallError as error:
                failure, asked = f"The service at {self.host} {error}", error.wait
            else:
                self._last_success = time.monotonic()
                return reply
            first_failure = first_failure or time.monotonic()
            if asked is None:
                raise self._stopped(failure)
            if asked > max(patience, _LONGEST_ASKED_WAIT):
                raise self._stopped(f"{failure}, and asks for a wait of {asked:,.0f} s")
            if time.monotonic() - max(first_failure, self._last_success) >= patience:
                raise self._stopped(f"{failure}, and has been failing for {patience:g} s")
            self._notice(f"{failure}; trying again.", kind=failure.partition("(")[0])
            if self._closing.wait(max(asked, wait * random.uniform(0.5, 1))):
                raise self._stopped(failure)
            wait = min(2 * wait, _LONGEST_WAIT)

    def _stopped(self, why: str) -> ServiceError:
        kept = " The replies so far are kept, and the same command goes on from them."
        return ServiceError(
            f"{why}.{kept * bool((self.calls or self.reused) and self._journal.path != NOWHERE)}"
        )

    def _notice(self, sentence: str, kind: str = "") -> None:
        with self._lock:
            if (kind or sentence) not in self._told:
                self._told.add(kind or sentence)
                self.on_notice(sentence)

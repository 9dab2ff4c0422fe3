"""One call of the service that the environment names. Nothing that leaves here holds the key."""

import email.utils
import os
import re
import time
import urllib.parse
from typing import Any

from bidzoo.agents.language.settings import Settings
from bidzoo.envs import InputError
from bidzoo.envs.text.dialogue import Reply
from bidzoo.support.text import printable

_PUBLIC = "https://api.openai.com/v1"
_NO_KEY = "none"  # the client insists on one, and a local server ignores it
_SHORTEST_REAL_KEY = 8  # a placeholder such as "bid" must not be struck out of a reply
_PASSING = (408, 409, 425, 429)


class FailedCallError(Exception):
    """The message goes on from "The service". With `wait`, try again after that many seconds."""

    def __init__(self, what: str, wait: float | None = 0) -> None:
        super().__init__(what)
        self.wait = wait


class Client:
    def __init__(self, settings: Settings) -> None:
        address = os.environ.get("OPENAI_BASE_URL")
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if address is None and not self._key:
            raise InputError(
                "A language model needs OPENAI_BASE_URL, the address of its server, such as "
                "http://localhost:8080/v1; a hosted service also needs OPENAI_API_KEY."
            )
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InputError("OPENAI_API_KEY holds a space or another character that no key has.")
        address = _PUBLIC if address is None else address.strip()
        self.host = self._redacted(_host_of(address))
        import openai  # here, because it is an extra, and slow to import

        self._settings, self._length = settings, "max_tokens"
        self._client = openai.OpenAI(
            base_url=address, api_key=self._key or _NO_KEY, max_retries=0, timeout=settings.call_seconds
        )
        self._completions = self._client.chat.completions

    def call(self, model: str, text: str) -> Reply:
        import openai

        length, temperature = self._length, self._settings.temperature
        given: dict[str, Any] = {length: self._settings.reply_tokens}
        given |= {} if temperature is None else {"temperature": temperature}
        try:
            messages: Any = [{"role": "user", "content": text}]
            return self._reply(self._completions.create(model=model, messages=messages, **given))
        except openai.APIStatusError as error:
            # OpenAI's reasoning models take only the newer name, which some servers ignore.
            if error.status_code == 400 and length == "max_tokens" and "max_completion_tokens" in str(error):
                self._length = "max_completion_tokens"
                return self.call(model, text)
            failure = self._refusal(error)
        except openai.APITimeoutError:
            failure = FailedCallError(f"gave no reply in {self._settings.call_seconds:g} s")
        except openai.APIConnectionError:
            failure = FailedCallError("could not be reached, or broke off")
        except (openai.APIError, AttributeError, LookupError, TypeError, ValueError):
            failure = FailedCallError("answered with something other than a chat completion")
        raise failure  # out here, so that it does not drag the library's error along, which may quote the key

    def close(self) -> None:
        self._client.close()

    def _reply(self, completion: Any) -> Reply:
        """The client checks nothing of what it is sent."""
        choice, usage = completion.choices[0], getattr(completion, "usage", None)
        if choice.finish_reason in ("error", "abort"):
            raise FailedCallError("broke off its reply")
        message = choice.message
        content = message.content or getattr(message, "refusal", None) or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        reasoning = getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None)
        # JSON can hold half of a character, which could not be sent back in a complaint.
        said = content, reasoning if isinstance(reasoning, str) else ""
        texts = [text.encode(errors="replace").decode() for text in said]
        if len(self._key) >= _SHORTEST_REAL_KEY:
            texts = list(map(self._redacted, texts))
        tokens = [int(getattr(usage, name, 0) or 0) for name in ("prompt_tokens", "completion_tokens")]
        return Reply(texts[0], texts[1], choice.finish_reason == "length", *tokens)

    def _refusal(self, error: Any) -> FailedCallError:
        status, headers = error.status_code, error.response.headers
        if status in (401, 403):  # its own words often quote a part of the key
            cause = (
                "check OPENAI_API_KEY, and that it may use this model" if self._key else "set OPENAI_API_KEY"
            )
            return FailedCallError(f"refused the call ({status}); {cause}", wait=None)
        body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        said = printable(" ".join(self._redacted(str(body or "")).split())[:300]).rstrip(".")
        what = f"answered {status}" + f" ({said})" * bool(said)
        if status == 404:
            what += "; check the model's name, and OPENAI_BASE_URL, which usually ends in /v1"
        if status < 500 and status not in _PASSING:
            return FailedCallError(what, wait=None)
        return FailedCallError(what, _seconds_until(headers.get("retry-after", "").strip()))

    def _redacted(self, text: str) -> str:
        if len(self._key) >= _SHORTEST_REAL_KEY:
            return text.replace(self._key, "[key]")
        return re.sub(rf"(?<![\w.]){re.escape(self._key)}(?!\w)", "[key]", text) if self._key else text


def _seconds_until(retry_after: str) -> float:
    """The header holds seconds or a date."""
    if re.fullmatch(r"\d{1,9}(\.\d+)?", retry_after):
        return float(retry_after)
    date = email.utils.parsedate_tz(retry_after)
    return max(email.utils.mktime_tz(date) - time.time(), 0) if date else 0


def _host_of(address: str) -> str:
    """Without the path or a password, either of which may be a secret."""
    try:
        parts = urllib.parse.urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname and address.isprintable():
            return parts.hostname + (f":{parts.port}" if parts.port else "")
    except ValueError:
        pass
    raise InputError("OPENAI_BASE_URL must be an address such as http://localhost:8080/v1.")

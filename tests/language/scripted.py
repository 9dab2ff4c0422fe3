"""A server on loopback that speaks OpenAI's chat API, and says what a test tells it to."""

import itertools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from bidzoo.envs.presidency_v0.questions import shipped_questions

KEY = "sk-test-4f9a1c7e2b8d"


class Failure(NamedTuple):
    status: int
    body: str = '{"error": {"message": "Out of order"}}'
    headers: tuple = ()


class CutOff(str):
    pass


def legal_moves(prompt):
    """Those that are listed; of a range, its ends."""
    listed = re.findall(
        r"^- (.*?)(?: \(.*|, in steps.*)?$", prompt.partition("The legal moves:")[2], re.MULTILINE
    )
    return [move for line in listed for move in line.split(" to ")]


def answer(prompt, rightly=True):
    question = next(each for each in shipped_questions() if f"\n{each.text}\n" in prompt)
    choices = re.findall(r"^(\w)\. (.*)$", prompt, re.MULTILINE)
    right = [letter for letter, text in choices if (text == question.answer) == rightly]
    return f"Answer: {right[0] if choices else question.answer if rightly else 'no idea'}"


def sensible(prompt):
    """Knows every answer, always challenges, and otherwise makes the first move that is listed."""
    return answer(prompt) if "\nAnswer: <" in prompt else f"Let me think.\nMove: {legal_moves(prompt)[0]}"


def failing(script, failures, after=0):
    """Gives each of `failures` once, after that many calls."""
    coming, lock = itertools.chain([None] * after, failures), threading.Lock()

    def reply(prompt):
        with lock:
            failure = next(coming, None)
        return script(prompt) if failure is None else failure() if callable(failure) else failure

    return reply


class Server(ThreadingHTTPServer):
    """`script` is a function from the prompt to a reply, a `Failure`, or a whole document."""

    request_queue_size = 128

    def __init__(self, script=sensible):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.answered, self.keys = script, [], [], set()
        self.lock, self.ended = threading.Lock(), threading.Event()
        self.address = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.ended.set()
        self.shutdown()
        self.server_close()

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    def hang(self):
        self.ended.wait()
        return Failure(500)

    def handle_error(self, *_):
        """A caller that has given up is no error."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1

    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.keys.add(self.headers["Authorization"])
        said = server.script(prompt := request["messages"][-1]["content"])
        if isinstance(said, str):
            server.answered.append(prompt)
            ended = "length" if isinstance(said, CutOff) else "stop"
            choice = {"message": {"role": "assistant", "content": said}, "finish_reason": ended}
            said = {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}}
        status, body, headers = said if isinstance(said, Failure) else (200, json.dumps(said), ())
        self.send_response(status)
        for name, value in (("Content-Type", "application/json"), ("Content-Length", len(body)), *headers):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass

"""Reads the move or the answer that a reply ends with. It forgives how that is written, and never guesses."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

MOVE, ANSWER = "Move", "Answer"

_THINKING = re.compile(r"(?si)\A.*</think(?:ing)?>|<think(?:ing)?>.*")
_MARKUP = re.compile(
    r"^\s*```[a-z]+\s*$|[*`\"“”]|(?<!\w)_+|_(?![^\W_])"  # markdown
    r"|\\(?:boxed|text\w*|math\w+)|\\[()\[\]]|[\\{}]"  # LaTeX
    r"|<(?:b|i|p|u|br|em|code|strong)>|</\w+>|<\|\w+\|>"  # tags, and a model's own end marks
)
_LABELS = {label: re.compile(rf"\b{label} ?[:\uff1a]", re.IGNORECASE) for label in (MOVE, ANSWER)}
_BEFORE_LABEL = re.compile(r"[\W\d]*((my|final|the|chosen|your) )*", re.IGNORECASE)
_WORD = re.compile(r"(?:(?<!\w)-)?(?:\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)|[^\W\d_]+|[+#%/=^]")
_REMARK = re.compile(r"[(;!–—]|[.,:)](?: |$)| - | (?=because |since |for |on )")
_SPEAKER = re.compile(r"^I(?: will|['’]ll)?(?: (?:choose|want|decide) to)? ", re.IGNORECASE)
_DOUBT = re.compile(
    r"(or|and|if|unless|maybe|then|actually|no|wait)\b.*|.*\b(or -?\d|otherwise|instead$).*|[-\d., ]+"
)
_UNITS = ("m", "mn", "million", "token", "tokens", "dollars")
_LONGEST_NAME = 12  # words, of a name that is looked for inside a remark

Words = tuple[str, ...]


class UnreadableError(Exception):
    """The message says why, to whoever wrote the reply."""


def read_move(reply: str, spellings: Mapping[str, Iterable[str]]) -> str:
    """The one legal move that the reply names. `spellings` has, for each, its other names."""
    proper = _Names({move: [move] for move in spellings})
    names = _Names({move: [move, *others] for move, others in spellings.items()})

    def whole(said: str) -> set[str]:
        return names.whole(said) or proper.whole(_SPEAKER.sub("", said))

    return _read(reply, MOVE, "one legal move", lambda said: _meant(said, whole, proper), proper.whole)


def read_answer(reply: str, choices: Mapping[str, str]) -> str:
    """The one choice that the reply names by letter or in words. Without choices, whatever it answers."""
    if not choices:
        return _read(reply, ANSWER, "an answer", lambda said: {said} - {""}, lambda _: set())
    letters = _Names({text: [each, f"choice {each}", f"option {each}"] for each, text in choices.items()})
    texts = _Names({text: [text, f"{letter} {text}"] for letter, text in choices.items()})

    def whole(said: str) -> set[str]:
        return letters.whole(said) or texts.whole(said)

    return _read(reply, ANSWER, "one of the choices", lambda said: _meant(said, whole, texts), whole)


def _read(
    reply: str, label: str, wanted: str, meant: Callable[[str], set[str]], bare: Callable[[str], set[str]]
) -> str:
    """The last labelled line must name one thing, and no other line another. Private thinking is skipped.

    `meant` reads what follows a label, and `bare` a reply of one line that has none.
    """
    spoken = _THINKING.sub("", reply)
    lines = [line for raw in spoken.splitlines() if (line := " ".join(_MARKUP.sub("", raw).split()))]
    if not lines:
        raise UnreadableError("it was empty")
    # The other label will do, but only alone: a challenger may well give both its move and its answer.
    labels = (_LABELS[label], *_LABELS.values())
    used = next((each for each in labels if any(map(each.search, lines))), labels[0])
    stated: list[tuple[bool, str]] = []  # whether the label begins its line, and what follows it
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        before, *parts = used.split(line)
        stated += [(bool(_BEFORE_LABEL.fullmatch(before)), part.strip() or following) for part in parts]
    if not stated and (lines[1:] or not bare(lines[0])):
        raise UnreadableError(f'it had no line that begins with "{label}:"')
    stated = stated or [(True, lines[0])]
    # A label inside a sentence, as in "the reason for this move: ...", gives way to one that begins a line.
    # Before that line it is reasoning, and after it, it may be a change of mind.
    if any(begins for begins, _ in stated):
        stated = list(itertools.dropwhile(lambda each: not each[0], stated))
    last = ([said for begins, said in stated if begins] or [stated[-1][1]])[-1]
    if not meant(last):
        raise UnreadableError(f'"{last[:60]}" is not {wanted}')
    one, *others = set().union(*(meant(said) for _, said in stated))
    if others:
        raise UnreadableError(f"it named more than one {label.lower()}")
    return one


class _Names:
    """Things by what they may be called, whatever the letter case, punctuation and units."""

    def __init__(self, names: Mapping[str, Iterable[str]]) -> None:
        self._by_words: defaultdict[Words, set[str]] = defaultdict(set)
        for thing, own in names.items():
            for name in own:
                self._by_words[_words(name)].add(thing)

    def whole(self, said: str) -> set[str]:
        found = self._by_words.get(words := _words(said), set())
        return {said} if said in found else found if words else set()

    def within(self, said: str) -> set[str]:
        words = _words(said)
        runs = (words[at : at + size] for at in range(len(words)) for size in range(1, _LONGEST_NAME))
        return set().union(*(self._by_words.get(run, ()) for run in runs))


def _meant(said: str, whole: Callable[[str], set[str]], proper: _Names) -> set[str]:
    """A remark may follow the name, unless it casts doubt on it. What the remark names counts too."""
    if found := whole(said):
        return found
    name, remark, *_ = *_REMARK.split(said.lstrip("([ "), 1), ""
    found, again = whole(name), whole(remark)
    if not found or (again != found and _DOUBT.fullmatch(" ".join(_words(remark)))):
        return set()
    return found | again | proper.within(remark)


def _words(text: str) -> Words:
    """In lower case, with each number in one form and without its unit."""
    words: list[str] = []
    plain = unicodedata.normalize("NFKC", text).casefold().replace("$", "").replace("−", "-")
    for word in _WORD.findall(plain):
        if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", word):
            word = word.replace(",", "")
        if re.fullmatch(r"-?\d+\.\d+", word):
            word = word.rstrip("0").removesuffix(".")
        if not (word in _UNITS and words and words[-1][-1].isdigit()):
            words.append(word)
    return tuple(words)

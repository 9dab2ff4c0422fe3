"""How a game's rules say what happens. `bidzoo.envs.events` turns the numbers into JSON."""

from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import LOG_SIZE, CommonRules
from bidzoo.support.arrays import Array

NEW_EVENT = -(2**62)  # in the log, before each event's kind and facts
_UNSAID = NEW_EVENT + 1


@rule
def tell(
    rules: CommonRules,
    kind: int,
    a: int = _UNSAID,
    b: int = _UNSAID,
    c: int = _UNSAID,
    d: int = _UNSAID,
    e: int = _UNSAID,
    f: int = _UNSAID,
) -> None:
    """Note an event and up to six facts, if anybody listens. The game's writer of that `kind` gets them."""
    if rules.listening:
        _note(rules, (NEW_EVENT, int(kind), int(a), int(b), int(c), int(d), int(e), int(f)))


@rule
def tell_too(rules: CommonRules, fact: int) -> None:
    """Add one more fact to the last event."""
    if rules.listening:
        _note(rules, (int(fact),))


@rule
def tell_list(rules: CommonRules, facts: Array, count: int) -> None:
    """Add the first `count` of `facts` to the last event."""
    if rules.listening:
        _note(rules, facts[:count])


@rule
def _note(rules: CommonRules, numbers: Array | tuple[int, ...]) -> None:
    for number in numbers:
        if number != _UNSAID:
            rules.log[min(rules.logged, LOG_SIZE - 1)] = number
            rules.logged += 1

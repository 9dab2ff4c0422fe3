"""How counts and entrants' own words are written in messages."""

_HARMLESS = "\xa0\u3000\u200c\u200d"  # spaces and joiners that real names hold, and `isprintable` rejects


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """With control characters spelled out, so that it cannot steer a terminal."""
    return "".join(sign if sign.isprintable() or sign in _HARMLESS else ascii(sign)[1:-1] for sign in text)

from hypothesis import strategies as st

SHORT = {"cards": 6}
LIMITS = {"cards": 30}


def options(players):
    return {"cards": st.integers(1, 13)}

"""The kinds of event that Presidency's rules tell."""

DEAL, TURN, DRAW, PICK, ANSWER, CALLS, AUCTION, BID, PASS, DEBATE, SALE, PAYMENT, UNSOLD, END = range(14)

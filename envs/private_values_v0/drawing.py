"""Private values as text, drawn from a view."""

from bidzoo.envs.game import Position
from bidzoo.envs.private_values_v0.options import Options

_PAYMENTS = {"first": "first price", "second": "second price", "all": "all-pay"}


def text(view: Position, options: Options) -> str:
    terms = _PAYMENTS[options.payment] + (f", reserve {options.reserve}" if options.reserve else "")
    lines = [f"Private values, {terms}. {_headline(view, options)}."]
    for seat, player in enumerate(view["players"]):
        value = f"value {player['value']}" if "value" in player else f"value 0 to {options.top[seat]}"
        lines.append(f"  player_{seat}  {value:15}  {_status(view, options, seat)}".rstrip())
    return "\n".join([*lines, *(_sale(number, sale) for number, sale in enumerate(view["sales"], 1))])


def _headline(view: Position, options: Options) -> str:
    if "forfeit" in view:
        return f"player_{view['forfeit']} forfeits"
    if len(view["sales"]) == options.items:
        return "The auction is over"
    return (
        "The item is up" if options.items == 1 else f"Item {len(view['sales']) + 1} of {options.items} is up"
    )


def _status(view: Position, options: Options, seat: int) -> str:
    paid = view["players"][seat].get("paid")
    if any(sale["winner"] == seat for sale in view["sales"]):
        return "has an item" + ("" if paid is None else f", paid {paid}")
    if "forfeit" in view or len(view["sales"]) == options.items:
        return f"paid {paid}" if paid else ""
    return "bid sealed" if any(answer["seat"] == seat for answer in view.get("answered", [])) else "to bid"


def _sale(number: int, sale: Position) -> str:
    winner = sale["winner"]
    outcome = "stayed unsold" if winner is None else f"went to player_{winner} on a bid of {sale['bid']}"
    losing = [(seat, bid) for seat, bid in enumerate(sale["bids"]) if bid is not None and seat != winner]
    return f"Item {number} {outcome}" + "".join(f"; player_{seat} bid {bid}" for seat, bid in losing) + "."

from pricing import format_price, total


def charge(order, card):
    cents = total(order["items"])
    card.pay(cents)
    return f"You paid {format_price(cents)}."

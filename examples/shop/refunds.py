from pricing import total


def refund(order, card):
    card.pay_back(total(order["items"]))

"""Prices, in cents."""


def total(items):
    return sum(item["cents"] * item["count"] for item in items)


def format_price(cents):
    return f"${cents // 100}.{cents % 100:02d}"

from pricing import format_price


def receipt_line(item):
    return f"{item['count']} x {item['name']} at {format_price(item['cents'])}"

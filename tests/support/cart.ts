/** A small Python project with a namesake, an override, a guess, tests and mentions in prose. */
export const CART = {
  "src/cart.py": `import json


class Cart:
    """Holds what a customer picked."""

    def total(self, discount=0):
        return json.loads(_sum(self)) - discount


class GiftCart(Cart):
    def total(self, discount=0):
        return super().total(discount) + 1


def _sum(cart):
    return len(cart)
`,
  "src/billing.py": `class Invoice:
    def total(self):
        return 0


def bill(invoice: Invoice):
    # The total is final here.
    return invoice.total()
`,
  "src/api/checkout.py": `from cart import Cart


def pay(cart: Cart):
    print("the total is due")
    return cart.total(5)


def order():
    return pay(Cart())


def report(row):
    return row.total()


def monthly():
    return report(None)
`,
  "tests/test_cart.py": `from api.checkout import pay


def test_pay():
    assert pay(None)
`,
  "docs/pricing.md": "# Pricing\n\nThe total includes tax.\n",
};

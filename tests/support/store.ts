/** A small shop with two services, tests, documents, owners and CI. */
export const CART = `class Cart:
    def __init__(self, items):
        self.items = items

    def total(self, discount=0):
        return rounded(sum(self.items) - discount)


def rounded(amount):
    return round(amount, 2)
`;

export const STORE = {
  "services/billing/cart.py": CART,
  "services/billing/checkout.py": `from services.billing.cart import Cart


def checkout(items):
    return Cart(items).total()
`,
  "services/mail/sender.py": `def send_receipt(address):
    return "sent to " + address


def rounded(size):
    return size
`,
  "tests/test_cart.py": `from services.billing.cart import Cart


def test_total():
    assert Cart([1, 2]).total() == 3
`,
  "docs/adr/0001-rounding.md": "# Round once\n\nOnly `Cart.total` rounds.\n",
  ".github/CODEOWNERS": "* @shop/all\n/services/billing/ @shop/billing\n",
  ".github/workflows/tests.yml": "jobs:\n  unit:\n    steps:\n      - run: pytest tests/\n",
  "services/billing/settings.toml": 'currency = "EUR"\n',
};

export const TOTAL = "services.billing.cart.Cart.total";

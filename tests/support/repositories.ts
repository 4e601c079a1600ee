/** A small Python project with tests and owners, and a way to commit. */

export const SHOP = {
  CODEOWNERS: "* @shop\nshop/tax.py @finance\n",
  "README.md": "# Shop\n\n`Cart.total` adds the tax.\n",
  "shop/__init__.py": "",
  "shop/tax.py": "def rate(country):\n    return 0.2\n",
  "shop/cart.py": `from shop.tax import rate


class Cart:
    def total(self, country):
        return 10 * rate(
            country,
        )
`,
  "shop/checkout.py": 'from shop.cart import Cart\n\n\ndef pay():\n    return Cart().total("fr")\n',
  "shop/report.py": 'from shop.tax import rate\n\n\ndef summary():\n    return rate("de")\n',
  "shop/mail.py": 'def send(address):\n    return "sent"\n',
  "tests/test_tax.py": 'from shop.tax import rate\n\n\ndef test_rate():\n    assert rate("de")\n',
  "tests/test_cart.py":
    'from shop.cart import Cart\n\n\ndef test_total():\n    assert Cart().total("de")\n',
  "tests/test_mail.py": 'from shop.mail import send\n\n\ndef test_send():\n    assert send("a")\n',
};

/** Writes the files into a `folder`, commits all that it has, and returns it. */
export function commit(project, files = {}) {
  project.write(files);
  project.git("add", "--all");
  project.git("commit", "--quiet", "--allow-empty", "--message=Change");
  return project;
}

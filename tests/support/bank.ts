/** A small Python program with two services, an entry point, a guess, private helpers and tests. */
export const BANK = {
  "main.py": `from services.ledger.books import transfer


def main():
    transfer(1)
`,
  "services/ledger/books.py": `from services.rates.exchange import convert


class Account:
    def deposit(self, amount):
        return _round(amount)

    def freeze(self):
        return None


def transfer(amount):
    return settle(amount)


def settle(amount):
    return convert(Account().deposit(amount))


def _round(amount):
    return int(amount)
`,
  "services/ledger/audit.py": `def inspect(thing):
    return thing.freeze()
`,
  "services/rates/exchange.py": `def convert(value):
    return value * quote()


def quote():
    return 2
`,
  "services/rates/history.py": `def yesterday():
    return 3
`,
  "tests/test_books.py": `from services.ledger.books import transfer


def test_moves_money():
    assert transfer(2)
`,
};

export const BOOKS = "services.ledger.books";
export const EXCHANGE = "services.rates.exchange";

/** The ids without their modules. */
export const namesOf = (ids) => ids.map((id) => id.split(".").at(-1));

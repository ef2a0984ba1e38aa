"""Pays invoices into a ledger file, and none of them twice.

reframe run --input invoices.csv --key Invoice --set MaxRetryNumber=1 -- python3 bot.py
"""

import csv
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

# A project from `reframe new --lang python` has reframe.py beside it, and needs no such line.
sys.path.append(str(Path(__file__).resolve().parents[2] / "cmd/reframe/internal/scaffold"))

from reframe import Bot, Business, Env, System, Transaction

LEDGER = Path("ledger.csv")
bot = Bot(columns={"Invoice": str, "Amount": Decimal, "Due": date})


@bot.open
def open_ledger(env: Env) -> None:
    LEDGER.touch()


@bot.step
def validate(tx: Transaction) -> None:
    if tx["Amount"] > 1000:
        raise Business("OVER_LIMIT", f"{tx['Amount']} is above the limit of 1000")


@bot.step(once=True)
def pay(tx: Transaction) -> None:
    with LEDGER.open("a", newline="", encoding="utf-8") as ledger:
        csv.writer(ledger).writerow([tx["Invoice"], tx["Amount"], tx["Due"]])
    if tx["Invoice"] == "INV-3":  # shows verify at work
        raise System("BANK_SILENT", "the bank did not confirm the payment")
    tx.output["Paid"] = tx["Amount"]


@bot.verify(pay)
def is_paid(tx: Transaction) -> bool:
    with LEDGER.open(newline="", encoding="utf-8") as ledger:
        for invoice, amount, _ in csv.reader(ledger):
            if invoice == tx["Invoice"]:
                tx.output["Paid"] = Decimal(amount)
                return True
    return False


if __name__ == "__main__":
    bot.run()

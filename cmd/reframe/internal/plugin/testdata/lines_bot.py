"""Adds an item's lines up."""

from datetime import date
from decimal import Decimal

from reframe import Bot, Transaction

bot = Bot(columns={"Due": date}, line_columns={"Amount": Decimal})


@bot.step
def add(tx: Transaction) -> None:
    tx.output["Sum"] = sum(line["amount"] for line in tx.lines)
    tx.output["Days"] = sum(line["Due"].day for line in tx.lines)
    tx.output["Names"] = " ".join(tx.data)


bot.run()

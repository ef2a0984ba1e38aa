"""Writes down what it is given, and postpones each item until the value that its Wait names."""

from datetime import date, datetime

from reframe import Bot, Postpone, Transaction

bot = Bot(columns={"Scan": str, "At": datetime, "Day": date})


@bot.step
def look(tx: Transaction) -> None:
    with open("seen.txt", "a") as seen:
        print(tx["Scan"], tx.link("scan") or "-", tx["At"].isoformat(), file=seen)
    raise Postpone(tx[tx["Wait"]])


bot.run()

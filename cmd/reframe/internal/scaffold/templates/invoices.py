from decimal import Decimal

from reframe import Bot, Business, Transaction

bot = Bot(columns={"Amount": Decimal})


@bot.step
def validate(tx: Transaction) -> None:
    limit = Decimal(tx.config["Limit"])
    if tx["Amount"] > limit:
        raise Business("OVER_LIMIT", f"{tx['Amount']} is above the limit of {limit}")


@bot.step(once=True)  # a once step never runs twice for a row
def post(tx: Transaction) -> None:
    """Your application's work goes here."""
    tx.output["Receipt"] = f"R-{tx.reference}"


if __name__ == "__main__":
    bot.run()

"""A step that does nothing, for the benchmark."""

from reframe import Bot, Transaction

bot = Bot()


@bot.step
def process(tx: Transaction) -> None:
    pass


bot.run()

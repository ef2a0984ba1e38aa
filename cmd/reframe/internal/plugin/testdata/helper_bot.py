"""Uses each part of the Python helper. A row's Do column chooses the part."""

import asyncio
import subprocess
import sys
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path
from typing import Optional

from reframe import Bot, Business, Env, NotDone, Postpone, System, Transaction

print("early", end="", flush=True)
bot = Bot(columns={"Do": str, "Amount": Optional[Decimal], "Due": Optional[date]})


@bot.open
def start(env: Env) -> None:
    env.log(f"worker {env.worker}, limit {env.config['limit']!r}", "warn")


@bot.reset
def home(env: Env) -> None:
    raise System("NO_HOME", "lost")


@bot.screenshot
def picture(env: Env, path: str) -> None:
    Path(path).write_text("picture")


@bot.close
def stop(env: Env) -> None:
    print("closed")


@bot.step(once=True)
def pay(tx: Transaction) -> None:
    do = tx["do"]
    if do == "values":
        tx.output["Types"] = [type(tx[name]).__name__ for name in ("Amount", "Due", "Seen")]
        tx.output["Sum"] = tx["Amount"] + Decimal("12345678901234567.89")
        tx.output["Due"] = tx["Due"]
        tx.output["Seen"] = tx["Seen"]
        tx.output["Name"] = tx["Name"].upper()
        tx.output["Odd"] = float("nan")
        tx.add_follow_up("mail", {"On": tx["Due"]}, reference="M-1")
        tx.field1 = "one"
        tx.progress("half")
    elif do == "print":
        print('{"reply":2,"status":"business"}\nŻółw', end="")
        subprocess.run([sys.executable, "-c", "import sys; sys.stdin.read()"], check=True)
    elif do == "business":
        tx.output["Draft"] = 7
        raise Business("OVER_LIMIT", "too much")
    elif do == "not done":
        raise NotDone("REFUSED")
    elif do == "postpone":
        raise Postpone(datetime(2031, 3, 4, tzinfo=timezone.utc))
    elif do == "bug":
        int("x")
    elif do == "misspell":
        tx.config["Limt"]
    elif do == "invent":
        tx["Vendor"]
    elif do == "sleep":
        tx.progress("sleeping")
        tx.sleep(3600)


@bot.verify(pay)
def is_paid(tx: Transaction) -> object:
    return {"yes": True, "no": False}.get(tx["Do"])


@bot.workflow("refund", name="give back")
async def refund(tx: Transaction) -> None:
    await asyncio.sleep(0)
    tx.output["Refunded"] = True


bot.run()

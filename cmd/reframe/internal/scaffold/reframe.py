"""Turns decorated functions into a reframe plugin. One file, for Python 3.9 or later.

    bot = Bot(columns={"Invoice": str, "Amount": Decimal})

    @bot.step
    def validate(tx: Transaction) -> None:
        if tx["Amount"] > tx.config["Limit"]:
            raise Business("OVER_LIMIT", "the amount is above the limit")

    bot.run()

Start it with `reframe run -- python3 bot.py`. Whatever it prints goes to the job's log.
"""

from __future__ import annotations

import dataclasses
import inspect
import json
import math
import os
import re
import sys
import threading
import traceback
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any, Callable, TypeVar, get_args, overload

__all__ = [
    "Bot",
    "Business",
    "Env",
    "Line",
    "NotDone",
    "Postpone",
    "System",
    "Transaction",
    "Values",
]


class Business(Exception):
    """The item breaks a rule, so a retry would not help. A once step had no effect."""

    def __init__(self, code: str, message: str = "") -> None:
        super().__init__(message or code)
        self.code = code


class System(Exception):
    """A system exception with a code. Any other exception is one without a code."""

    def __init__(self, code: str, message: str = "") -> None:
        super().__init__(message or code)
        self.code = code


class NotDone(System):
    """A system exception after which it is certain that nothing happened."""


class Postpone(Exception):
    """Puts the item aside, and costs no retry.

    A date, or a time without a zone, is in Config's TimeZone. If that is empty, it is local.
    """

    def __init__(self, until: datetime | date | timedelta) -> None:
        if isinstance(until, timedelta):
            until = datetime.now(timezone.utc) + until
        elif not isinstance(until, datetime):
            until = datetime.combine(until, time())
        self.given = until
        self.until = until.astimezone(timezone.utc)
        super().__init__(f"postponed until {self.until}")


class Values(dict[str, Any]):
    """Named values. `values[name]` and `get` match a name in any letter case or spacing."""

    def __missing__(self, name: str) -> Any:
        for key, value in self.items():
            if _fold(key) == _fold(name):
                return value
        raise KeyError(f"there is no {name!r}, only {', '.join(self) or 'nothing'}")

    def get(self, name: str, default: Any = None, /) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


class Line(Values):
    """One of an item's rows, with all its values."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__(given["data"])
        self._links = Values(given.get("links", {}))
        self._day_starts = Values(given.get("day_starts", {}))

    def link(self, name: str) -> str:
        """The address that a value's cell links to, or "" if it has no link."""
        return str(self._links.get(name, ""))


class Env:
    """What every hook and step is given."""

    def __init__(self, wire: _Wire, opened: Mapping[str, Any]) -> None:
        self._wire = wire
        self.config: Values = opened["config"]
        self.worker: int = opened.get("worker", 1)
        self.replay: bool = opened.get("replay", False)

    def log(self, message: object, level: str = "info") -> None:
        """Writes to the job's log, at the level debug, info, warn or error."""
        self._wire.send({"event": "log", "level": level, "message": str(message)})

    @property
    def cancelled(self) -> bool:
        """True after a time-out or a second Ctrl-C. The plugin is killed 10 s later."""
        return self._wire.await_cancel(0)

    def sleep(self, seconds: float) -> None:
        """Like time.sleep, but raises System as soon as the work is cancelled."""
        if self._wire.await_cancel(seconds):
            raise System("CANCELLED", "the wait was cancelled")


class Transaction(Env):
    """One attempt at one item. `tx[name]` is one of its values."""

    def __init__(self, wire: _Wire, opened: Mapping[str, Any], request: Mapping[str, Any]) -> None:
        super().__init__(wire, opened)
        given = request["transaction"]
        self.number: int = given["number"]
        self.reference: str = given["reference"]
        self.retry: int = given["retry"]
        self.workflow: str = given.get("workflow", "")
        #: The same in every attempt: key for the item, idempotency_key for this step of it.
        self.key: str = given["key"]
        self.idempotency_key: str = request["idempotency_key"]
        #: With GroupRows, the values on which all lines agree.
        self.data = Values(given["data"])
        #: The rows that share the item's key, in order. Any other item has one line.
        self.lines = [Line(line) for line in given.get("lines") or [given]]
        self._links = Values(given.get("links", {}))
        self._day_starts = Values(given.get("day_starts", {}))
        #: Values for later steps and for the results. They are kept even if the step raises.
        self.output = Values(given["output"])
        #: Logged with the outcome.
        self.field1: str | None = None
        self.field2: str | None = None
        self._earlier = dict(self.output)
        self._follow_ups: list[dict[str, object]] = []

    def __getitem__(self, name: str) -> Any:
        return self.data[name]

    def link(self, name: str) -> str:
        """The address that a value's cell links to, or "" if it has no link."""
        return str(self._links.get(name, ""))

    def add_follow_up(self, queue: str, data: Mapping[str, object], reference: str = "") -> None:
        """Adds an item to a queue, if and when this item succeeds."""
        self._follow_ups.append({"queue": queue, "reference": reference, "data": dict(data)})

    def progress(self, text: str) -> None:
        """Shows operators how far the item has come."""
        self._wire.send({"event": "progress", "message": text})

    def _changes(self) -> dict[str, object]:
        output = {
            name: value
            for name, value in self.output.items()
            if self._earlier.get(name, self) is not value or isinstance(value, (list, dict))
        }
        changes = {
            "output": output or None,
            "follow_ups": self._follow_ups or None,
            "field1": self.field1,
            "field2": self.field2,
        }
        return {name: value for name, value in changes.items() if value is not None}


_Step = TypeVar("_Step", bound=Callable[[Transaction], object])
_Hook = TypeVar("_Hook", bound=Callable[[Env], object])
_Screenshot = TypeVar("_Screenshot", bound=Callable[[Env, str], object])

_COLUMN_TYPES: dict[object, str] = {
    str: "text",
    Decimal: "number",
    float: "number",
    int: "integer",
    bool: "boolean",
    date: "date",
    datetime: "date",
}


_Columns = dict[str, tuple[object, bool]]  # by name: the type, and whether it is optional


def _read_columns(columns: Mapping[str, object]) -> _Columns:
    read: _Columns = {}
    for name, given in columns.items():
        kinds = [kind for kind in get_args(given) or [given] if kind is not type(None)]
        if len(kinds) != 1 or kinds[0] not in _COLUMN_TYPES:
            raise TypeError(f"the column {name!r} cannot have the type {given}")
        read[name] = (kinds[0], kinds[0] is not given)
    return read


def _declare_columns(columns: _Columns) -> list[dict[str, object]]:
    return [
        {"name": name, "type": _COLUMN_TYPES[kind], "optional": optional}
        for name, (kind, optional) in columns.items()
    ]


def _convert_columns(values: Values, day_starts: Values, columns: _Columns) -> None:
    for name, (kind, _) in columns.items():
        if kind is datetime and name in day_starts:
            values[name] = datetime.fromisoformat(day_starts[name])
        values[name] = _convert(values[name], kind)


class Bot:
    """Hooks and steps. Steps run in the order of their definition, and may be async.

    `columns` gives names their types: str, Decimal, float, int, bool, date or datetime, in
    Optional[...] if the value may be empty. A row that does not fit is a business exception
    that names the cell, and no step sees it. `line_columns` does the same for each of `tx.lines`.
    """

    def __init__(
        self,
        columns: Mapping[str, object] | None = None,
        line_columns: Mapping[str, object] | None = None,
    ) -> None:
        self._columns = _read_columns(columns or {})
        self._line_columns = _read_columns(line_columns or {})
        self._steps: dict[str, dict[str, tuple[Callable[..., object], bool]]] = {"": {}}
        self._verifiers: dict[str, Callable[..., object]] = {}
        self._hooks: dict[str, Callable[..., object]] = {}
        self._loop: Any = None

    @overload
    def step(self, run: _Step) -> _Step: ...
    @overload
    def step(self, *, name: str = "", once: bool = False) -> Callable[[_Step], _Step]: ...
    def step(
        self, run: _Step | None = None, *, name: str = "", once: bool = False
    ) -> _Step | Callable[[_Step], _Step]:
        """Adds a step, named after its function. A once step, such as a payment, never repeats."""
        add: Callable[[_Step], _Step] = self.workflow("", name=name, once=once)
        return add if run is None else add(run)

    def workflow(
        self, workflow: str, /, *, name: str = "", once: bool = False
    ) -> Callable[[_Step], _Step]:
        """Adds a step to a recovery workflow, which a person may choose for a failed item."""

        def add(run: _Step) -> _Step:
            steps = self._steps.setdefault(workflow, {})
            step = name or run.__name__
            if step in steps:
                raise ValueError(f"there are two steps named {step!r}; give each its own name")
            steps[step] = (run, once)
            return run

        return add

    def verify(self, step: Callable[[Transaction], object]) -> Callable[[_Step], _Step]:
        """Adds the function that says, with True or False, whether a once step happened."""
        names = [
            name
            for steps in self._steps.values()
            for name, (run, once) in steps.items()
            if run is step and once
        ]
        if not names:
            raise ValueError("verify takes the function of a once step, as in @bot.verify(pay)")

        def add(check: _Step) -> _Step:
            self._verifiers.update(dict.fromkeys(names, check))
            return check

        return add

    def open(self, hook: _Hook) -> _Hook:
        """Starts the applications."""
        self._hooks["open"] = hook
        return hook

    def close(self, hook: _Hook) -> _Hook:
        """Ends the applications politely, even if open failed. What is left is killed."""
        self._hooks["close"] = hook
        return hook

    def reset(self, hook: _Hook) -> _Hook:
        """Returns the applications to their start, after a success or a business exception."""
        self._hooks["reset"] = hook
        return hook

    def screenshot(self, hook: _Screenshot) -> _Screenshot:
        """Saves a PNG picture at the given path, after a system exception."""
        self._hooks["screenshot"] = hook
        return hook

    def run(self) -> None:
        """Answers the runtime's requests until it closes the plugin."""
        if sys.stdin.isatty():
            sys.exit(f"This is a plugin. Start it with: reframe run -- python3 {sys.argv[0]}")
        if not self._steps[""]:
            sys.exit("The bot has no steps. Put @bot.step above a function, before bot.run().")
        wire = _Wire()
        opened: dict[str, Any] = {}
        while request := wire.receive():
            if request["op"] == "open":
                opened = {**request, "config": Values(request["config"])}
            tx = Transaction(wire, opened, request) if "transaction" in request else None
            try:
                reply = {"status": "ok", **self._handle(request, tx or Env(wire, opened))}
            except Exception as error:
                reply = _failure(error, opened["config"])
            wire.send({"reply": request["id"], **reply, **(tx._changes() if tx else {})})
            if request["op"] == "close":
                return

    def _handle(self, request: Mapping[str, Any], env: Env) -> dict[str, object]:
        op = request["op"]
        if not isinstance(env, Transaction):
            if op in self._hooks:
                self._call(self._hooks[op], env, *([request["path"]] if op == "screenshot" else []))
            return self._declaration() if op == "open" else {}
        _convert_columns(env.data, env._day_starts, self._columns)
        for line in env.lines:
            line.update({n: env.data[n] for n in self._columns if n not in self._line_columns})
            _convert_columns(line, line._day_starts, self._line_columns)
        if op == "step":
            run, _ = self._steps[request.get("workflow", "")][request["step"]]
            self._call(run, env)
            return {}
        done = self._call(self._verifiers[request["step"]], env)
        if not isinstance(done, bool):  # a forgotten return must not read as "not done"
            raise TypeError(f"verify must return True or False, not {done!r}")
        return {"done": done}

    def _call(self, function: Callable[..., object], *args: object) -> object:
        result = function(*args)
        if result is None:
            return None
        if inspect.isgenerator(result) or inspect.isasyncgen(result):
            raise NotDone("", f"{function.__name__} did not run, because it has a yield")
        if inspect.isawaitable(result):
            import asyncio  # slow to import, and seldom needed

            self._loop = self._loop or asyncio.new_event_loop()
            return self._loop.run_until_complete(result)
        return result

    def _declaration(self) -> dict[str, object]:
        workflows = {
            workflow: [
                {"name": name, "once": once, "verify": once and name in self._verifiers}
                for name, (_, once) in steps.items()
            ]
            for workflow, steps in self._steps.items()
        }
        return {
            "steps": workflows.pop(""),
            "workflows": workflows,
            "columns": _declare_columns(self._columns),
            "line_columns": _declare_columns(self._line_columns),
            "screenshot": "screenshot" in self._hooks,
            "reset": "reset" in self._hooks,
            "cancel": True,
            "dates": True,
        }


def _failure(error: Exception, config: Values) -> dict[str, object]:
    if isinstance(error, Postpone):
        # The runtime places a time without a zone, since Python on Windows has no zone database.
        in_zone = error.given.tzinfo is None and str(config.get("TimeZone") or "").strip()
        until = error.given if in_zone else error.until
        return {"status": "postpone", "until": until.isoformat()}
    if isinstance(error, Business):
        return {"status": "business", "code": error.code, "message": str(error)}
    if isinstance(error, System):
        not_done = isinstance(error, NotDone)
        return {"status": "system", "code": error.code, "message": str(error), "not_done": not_done}
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if frame.filename != __file__]
    sys.stderr.writelines(trace.format())
    return {"status": "system", "message": f"{type(error).__name__}: {error}"}


def _fold(name: str) -> str:
    return re.sub(r"[\s_.-]", "", name).lower()


def _convert(value: Any, kind: object) -> Any:
    """Narrows a value that the runtime has checked, since JSON does not tell 5 from 5.00."""
    if value is None:
        return None
    if kind is Decimal:
        return Decimal(value)
    if kind is float:
        return float(value)
    if kind is date and isinstance(value, datetime):
        return value.date()
    if kind is datetime and not isinstance(value, datetime):
        return datetime.combine(value, time())
    return value


def _read_date(fields: dict[str, Any]) -> object:
    text = fields.get("$date")
    if len(fields) != 1 or not isinstance(text, str):
        return fields
    try:
        if "T" not in text:
            return date.fromisoformat(text)
        # Before 3.11, a fraction of a second must have three or six digits.
        return datetime.fromisoformat(re.sub(r"\.\d+", lambda m: (m[0] + "00000")[:7], text))
    except ValueError:
        return fields


def _encode(value: object) -> str:
    """Writes JSON with exact decimals. What has no JSON form becomes its text."""
    if isinstance(value, str):
        return json.dumps(value)
    if isinstance(value, (dict, Mapping)):
        pairs = [f"{json.dumps(str(name))}:{_encode(item)}" for name, item in value.items()]
        return "{" + ",".join(pairs) + "}"
    if type(value) is int:
        return str(value)
    if value is None or isinstance(value, int) or isinstance(value, float) and math.isfinite(value):
        return json.dumps(value)
    if isinstance(value, Decimal) and value.is_finite():
        return format(value, "f")
    if isinstance(value, date):
        return _encode({"$date": value.isoformat()})
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(_encode, value)) + "]"
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return _encode({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
    return json.dumps(str(value))


class _Wire:
    """Takes standard input and output for the protocol, out of reach of print and of children."""

    def __init__(self) -> None:
        self._in = os.fdopen(os.dup(0), "rb")
        self._out = os.fdopen(os.dup(1), "wb")
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
        self._decoder = json.JSONDecoder(parse_float=Decimal, object_hook=_read_date)
        self._lock = threading.Lock()
        self._listener: threading.Thread | None = None
        self._heard = b""

    def receive(self) -> dict[str, Any] | None:
        while True:
            if self._listener:
                self._listener.join()
                line, self._listener = self._heard, None
            else:
                line = self._in.readline()
            if not line:
                return None
            request: dict[str, Any] = self._decoder.decode(line.decode())
            if request["op"] != "cancel":  # else it came too late, or was already heeded
                return request

    def await_cancel(self, seconds: float) -> bool:
        """Nothing but a cancellation can arrive during a request. Only work that asks listens."""
        with self._lock:
            if not self._listener:
                self._listener = threading.Thread(target=self._listen, daemon=True)
                self._listener.start()
                seconds = max(seconds, 0.002)  # time to read a line that is already there
            listener = self._listener
        listener.join(seconds)
        return not listener.is_alive()

    def _listen(self) -> None:
        self._heard = self._in.readline()

    def send(self, message: Mapping[str, object]) -> None:
        # The first newline ends whatever was left unfinished before run.
        line = f"\n{_encode(message)}\n".encode()
        with self._lock:
            self._out.write(line)
            self._out.flush()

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

import base64
import dataclasses
import difflib
import inspect
import json
import math
import os
import re
import sys
import threading
import traceback
from collections.abc import AsyncIterable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from queue import SimpleQueue
from time import monotonic
from typing import Any, Callable, NamedTuple, TypeVar, Union, get_args, overload

__all__ = [
    "Answer",
    "Attachment",
    "Bot",
    "Business",
    "Credential",
    "Env",
    "Line",
    "NotDone",
    "Postpone",
    "System",
    "Transaction",
    "Values",
]

_MAX_ATTACHMENT = 25 << 20  # bytes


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
        self.given = _moment(until)
        self.until = self.given.astimezone(timezone.utc)
        super().__init__(f"postponed until {self.until}")


class _Asked(BaseException):
    """Ends a step that waits for an answer. `except Exception` does not catch it."""


class Values(dict[str, Any]):
    """Named values. `values[name]` and `get` match a name in any letter case or spacing."""

    def __missing__(self, name: str) -> Any:
        for key, value in self.items():
            if _fold(key) == _fold(name):
                return value
        names = {_fold(key): key for key in self}
        for close in difflib.get_close_matches(_fold(name), names, n=1, cutoff=0.8):
            raise KeyError(f"there is no {name!r}; did you mean {names[close]!r}?")
        listed = ", ".join(self) if len(self) <= 20 else f"{len(self)} other names"
        raise KeyError(f"there is no {name!r}, only {listed or 'nothing'}")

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


@dataclasses.dataclass(frozen=True)
class Credential:
    """A user name and a password. Printing it does not show the password."""

    username: str
    password: str = dataclasses.field(repr=False)


@dataclasses.dataclass(frozen=True)
class Answer:
    """A person's word on a question. It is true only if they approved."""

    approved: bool
    by: str
    at: datetime
    note: str
    #: What the person filled in for the question's fields.
    values: Values

    def __bool__(self) -> bool:
        return self.approved


class Attachment(NamedTuple):
    """One of the files that are kept with an item."""

    name: str
    size: int


class Env:
    """What every hook and step is given."""

    def __init__(self, wire: _Wire, opened: Mapping[str, Any]) -> None:
        self._wire = wire
        self.config: Values = opened["config"]
        self.worker: int = opened.get("worker", 1)
        self.replay: bool = opened.get("replay", False)
        #: True when no once step will run, and nothing is recorded.
        self.dry_run: bool = opened.get("dry_run", False)
        self._features: list[str] = opened.get("features", [])

    def credential(self, name: str) -> Credential:
        """Fetches a credential by its name, or by that of a setting which holds its name."""
        self._need("calls", "credential()")
        found = self._call("ASSET", op="credential", name=name)
        return Credential(found["username"], found["password"])

    def asset(self, name: str) -> str:
        """Fetches any other asset, as text. What is fetched is masked from then on."""
        self._need("calls", "asset()")
        return str(self._call("ASSET", op="asset", name=name))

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

    def _need(self, feature: str, user: str, error: type[System] = System) -> None:
        if feature not in self._features:
            raise error("OLD_RUNTIME", f"{user} needs a newer reframe than this one; upgrade it")

    def _call(self, code: str, **call: object) -> Any:
        result = self._wire.call(call)
        if "error" not in result:
            return result["value"]
        if result.get("missing") and call["op"] == "attachment":
            raise FileNotFoundError(result["error"])
        raise (NotDone if call["op"] == "answer" else System)(code, result["error"])


class Transaction(Env):
    """One attempt at one item. `tx[name]` is one of its values."""

    def __init__(
        self, wire: _Wire, opened: Mapping[str, Any], request: Mapping[str, Any], once: bool = False
    ) -> None:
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
        self._given = given
        self._once = once
        self._question: dict[str, object] | None = None
        self._earlier = dict(self.output)
        self._follow_ups: list[dict[str, object]] = []

    def __getitem__(self, name: str) -> Any:
        return self.data[name]

    def link(self, name: str) -> str:
        """The address that a value's cell links to, or "" if it has no link."""
        return str(self._links.get(name, ""))

    @property
    def priority(self) -> str:
        """A queue item's priority: High, Normal or Low."""
        self._need("priority", "tx.priority")
        return str(self._given["priority"])

    @property
    def deadline(self) -> datetime | None:
        """When a queue item should be done, if it says."""
        self._need("priority", "tx.deadline")
        deadline = self._given.get("deadline")
        return datetime.fromisoformat(deadline) if deadline else None

    def ask(
        self,
        name: str,
        text: str,
        *,
        role: str = "",
        due: datetime | date | timedelta | None = None,
        fields: Sequence[str] = (),
    ) -> Answer:
        """Returns a person's answer. Until there is one, it ends the step, and the item waits.

        Ask before the step has any effect. If the item's data, the text, the role or the fields
        change, the question is asked again. `fields` are what the person must fill in to approve.
        """
        self._need("ask", "tx.ask()", NotDone)
        question: dict[str, object] = {"name": name, "text": text, "role": role, "fields": fields}
        if isinstance(fields, str):
            question["fields"] = [fields]
        if due is not None:
            question["due"] = _time_text(_moment(due), self.config)
        found = self._call("PLUGIN_PROTOCOL", op="answer", ask=question)
        if found is None:
            self._question = self._question or question
            raise _Asked(name)
        at = datetime.fromisoformat(found["at"] or "1970-01-01T00:00:00+00:00")
        return Answer(found["approved"], found["by"], at, found["note"], Values(found["values"]))

    def attach(self, file: str | os.PathLike[str] | bytes, name: str = "") -> None:
        """Keeps a file with the item at once, by its path or as bytes. Bytes need a name.

        A file that cannot be kept raises nothing here, since that could put a payment in doubt.
        It fails an ordinary step at its end. After a once step, the output "Not attached" tells.
        """
        given: dict[str, str] = {"name": name}
        try:
            if isinstance(file, (bytes, bytearray)):
                content = bytes(file)
            else:
                given["name"] = name or os.path.basename(file)
                with open(file, "rb") as opened:
                    content = opened.read(_MAX_ATTACHMENT + 1)
            if len(content) > _MAX_ATTACHMENT:
                raise ValueError(f"it is over the limit of {_MAX_ATTACHMENT >> 20} MB")
            given["content"] = base64.b64encode(content).decode()
        except (OSError, TypeError, ValueError) as error:
            given["error"] = str(error)
        try:
            self._need("attachments", "tx.attach()")
        except System as error:
            if not self._once:
                raise
            self.log(error, "error")
            self.output["Not attached"] = f"{given['name']}: {error}"
            return
        self._call("ATTACHMENT", op="attach", attachment=given)

    @property
    def attachments(self) -> list[Attachment]:
        """The files that the item came with, and those that steps have attached."""
        self._need("attachments", "tx.attachments")
        files = self._call("ATTACHMENT", op="attachments")
        return [Attachment(file["name"], file["size"]) for file in files]

    def attachment(self, name: str) -> bytes:
        """Returns one of the item's files, or raises FileNotFoundError."""
        self._need("attachments", "tx.attachment()")
        return base64.b64decode(self._call("ATTACHMENT", op="attachment", name=name))

    def add_follow_up(
        self,
        queue: str,
        data: Mapping[str, object],
        reference: str = "",
        attachments: Sequence[str] = (),
    ) -> None:
        """Adds an item to a queue, if and when this one succeeds, with copies of named files."""
        follow_up: dict[str, object] = {"queue": queue, "reference": reference, "data": dict(data)}
        if attachments:
            self._need("attachments", "a follow-up item with attachments")
            names = [attachments] if isinstance(attachments, str) else attachments
            follow_up["attachments"] = [str(name) for name in names]
        self._follow_ups.append(follow_up)

    def progress(self, text: str) -> None:
        """Shows operators how far the item has come."""
        self._wire.send({"event": "progress", "message": text})

    def _after_asking(self, error: BaseException | None) -> dict[str, object]:
        """The reply of a step that asked, whatever it then did with the exception."""
        if isinstance(error, _Asked) or not self._once:
            return {"status": "ask", "ask": self._question}
        # To reply with the question would promise that nothing happened, and the step would repeat.
        message = "the step went on without an answer; let the exception of tx.ask() pass"
        return {"status": "system", "code": "ASK_IGNORED", "message": message}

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
_Listed = Union[Iterable[Mapping[str, object]], AsyncIterable[Mapping[str, object]]]
_Items = TypeVar("_Items", bound=Callable[[Env], _Listed])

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


class _Declared(NamedTuple):
    run: Callable[..., object]
    once: bool
    timeout: float  # in seconds, and 0 for none


class Bot:
    """Hooks and steps. Steps run in the order of their definition, and may be async.

    `columns` gives names their types: str, Decimal, float, int, bool, date or datetime, in
    Optional[...] if the value may be empty. A row that does not fit is a business exception
    that names the cell, and no step sees it. `line_columns` does the same for each of `tx.lines`.
    `version` is recorded with each job and attempt.
    """

    def __init__(
        self,
        columns: Mapping[str, object] | None = None,
        line_columns: Mapping[str, object] | None = None,
        *,
        version: str = "",
    ) -> None:
        self._version = version
        self._key = ""
        self._listing: Iterator[object] = iter(())
        self._listed = 0
        self._columns = _read_columns(columns or {})
        self._line_columns = _read_columns(line_columns or {})
        self._steps: dict[str, dict[str, _Declared]] = {"": {}}
        self._verifiers: dict[str, Callable[..., object]] = {}
        self._hooks: dict[str, Callable[..., object]] = {}
        self._loop: Any = None

    @overload
    def step(self, run: _Step) -> _Step: ...
    @overload
    def step(
        self, *, name: str = "", once: bool = False, timeout: float | timedelta = 0
    ) -> Callable[[_Step], _Step]: ...
    def step(
        self,
        run: _Step | None = None,
        *,
        name: str = "",
        once: bool = False,
        timeout: float | timedelta = 0,
    ) -> _Step | Callable[[_Step], _Step]:
        """Adds a step, named after its function. A once step, such as a payment, never repeats.

        `timeout`, in seconds, limits the step, and its verify likewise.
        """
        add: Callable[[_Step], _Step] = self.workflow("", name=name, once=once, timeout=timeout)
        return add if run is None else add(run)

    def workflow(
        self,
        workflow: str,
        /,
        *,
        name: str = "",
        once: bool = False,
        timeout: float | timedelta = 0,
    ) -> Callable[[_Step], _Step]:
        """Adds a step to a recovery workflow, which a person may choose for a failed item."""
        seconds = timeout.total_seconds() if isinstance(timeout, timedelta) else float(timeout or 0)

        def add(run: _Step) -> _Step:
            steps = self._steps.setdefault(workflow, {})
            step = name or run.__name__
            if step in steps:
                raise ValueError(f"there are two steps named {step!r}; give each its own name")
            steps[step] = _Declared(run, once, seconds)
            return run

        return add

    def verify(self, step: Callable[[Transaction], object]) -> Callable[[_Step], _Step]:
        """Adds the function that says, with True or False, whether a once step happened."""
        names = [
            name
            for steps in self._steps.values()
            for name, declared in steps.items()
            if declared.run is step and declared.once
        ]
        if not names:
            raise ValueError("verify takes the function of a once step, as in @bot.verify(pay)")

        def add(check: _Step) -> _Step:
            self._verifiers.update(dict.fromkeys(names, check))
            return check

        return add

    def items(self, *, key: str) -> Callable[[_Items], _Items]:
        """Adds a generator of dicts, which lists the bot's items once the applications are open.

        `key` names the value that an item is known by from run to run. If the generator fails or
        repeats a key, no item is loaded.
        """

        def add(lister: _Items) -> _Items:
            if "items" in self._hooks:
                raise ValueError("a bot has one list of items; yield them all from one function")
            self._hooks["items"], self._key = lister, key
            return lister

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
            wire.reply(request["id"], self._answer(wire, opened, request))
            if request["op"] == "close":
                return
        if not opened:  # to send no request at all is how the runtime asks for a description
            wire.reply(0, {"status": "ok", **self._declaration()})

    def _answer(
        self, wire: _Wire, opened: Mapping[str, Any], request: Mapping[str, Any]
    ) -> dict[str, object]:
        tx = None
        if "transaction" in request:
            once = self._steps[request.get("workflow", "")][request["step"]].once
            tx = Transaction(wire, opened, request, once)
        env = tx or Env(wire, opened)
        failure: BaseException | None = None
        try:
            reply = {"status": "ok", **self._handle(request, env)}
        except BaseException as error:
            failure = error
        if tx and tx._question:
            reply = tx._after_asking(failure)
        elif isinstance(failure, Exception):
            reply = _failure(failure, env)
        elif failure is not None:
            raise failure
        return {**reply, **(tx._changes() if tx else {})}

    def _handle(self, request: Mapping[str, Any], env: Env) -> dict[str, object]:
        op = request["op"]
        if op == "items":
            return self._page(request, env)
        if op == "open":
            self._check_runtime(env)
        if not isinstance(env, Transaction):
            if op in self._hooks:
                self._call(self._hooks[op], env, *([request["path"]] if op == "screenshot" else []))
            return self._declaration() if op == "open" else {}
        _convert_columns(env.data, env._day_starts, self._columns)
        for line in env.lines:
            line.update({n: env.data[n] for n in self._columns if n not in self._line_columns})
            _convert_columns(line, line._day_starts, self._line_columns)
        if op == "step":
            self._call(self._steps[request.get("workflow", "")][request["step"]].run, env)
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
        return self._wait(result)

    def _wait(self, result: object) -> Any:
        if not inspect.isawaitable(result):
            return result
        import asyncio  # slow to import, and seldom needed

        self._loop = self._loop or asyncio.new_event_loop()
        return self._loop.run_until_complete(result)

    def _check_runtime(self, env: Env) -> None:
        """Refuses a runtime that would ignore what the bot declares."""
        if "items" in self._hooks:
            env._need("items", "@bot.items")
        if self._version:
            env._need("version", "Bot(version=)")
        if any(step.timeout for steps in self._steps.values() for step in steps.values()):
            env._need("timeout", "a step's timeout")

    def _list(self, env: Env) -> Iterator[object]:
        listed = self._wait(self._hooks["items"](env))
        if not isinstance(listed, AsyncIterable):
            yield from listed
            return
        items = listed.__aiter__()
        try:
            while True:
                yield self._wait(items.__anext__())
        except StopAsyncIteration:
            return

    def _page(self, request: Mapping[str, Any], env: Env) -> dict[str, object]:
        """The next items: a megabyte of them, or those of one second, so that no page times out."""
        if "cursor" not in request:
            self._listing, self._listed = self._list(env), 0
        page: list[_Encoded] = []
        size, started = 0, monotonic()
        for item in self._listing:
            self._listed += 1
            if not isinstance(item, Mapping):
                raise TypeError(f"item {self._listed} is a {type(item).__name__}, and not a dict")
            page.append(_Encoded(_encode(item)))  # now, since a generator may fill one dict again
            size += len(page[-1])
            if size > 1 << 20 or monotonic() - started > 1:
                return {"items": page, "next": str(self._listed)}
        return {"items": page}

    def _declaration(self) -> dict[str, object]:
        workflows = {
            workflow: [
                {
                    "name": name,
                    "once": step.once,
                    "verify": step.once and name in self._verifiers,
                    "timeout": step.timeout,
                }
                for name, step in steps.items()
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
            "version": self._version,
            "items": {"key": self._key} if "items" in self._hooks else None,
        }


def _moment(when: datetime | date | timedelta) -> datetime:
    if isinstance(when, timedelta):
        return datetime.now(timezone.utc) + when
    return when if isinstance(when, datetime) else datetime.combine(when, time())


def _time_text(when: datetime, config: Values) -> str:
    # The runtime places a time without a zone, since Python on Windows has no zone database.
    in_zone = when.tzinfo is None and str(config.get("TimeZone") or "").strip()
    return (when if in_zone else when.astimezone(timezone.utc)).isoformat()


def _failure(error: Exception, env: Env) -> dict[str, object]:
    if isinstance(error, Postpone):
        return {"status": "postpone", "until": _time_text(error.given, env.config)}
    if isinstance(error, Business):
        return {"status": "business", "code": error.code, "message": str(error)}
    if isinstance(error, System):
        not_done = isinstance(error, NotDone)
        return {"status": "system", "code": error.code, "message": str(error), "not_done": not_done}
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if frame.filename != __file__]
    env.log("".join(trace.format()).rstrip())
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


class _Encoded(str):
    """Text that is already JSON."""


def _encode(value: object) -> str:
    """Writes JSON with exact decimals. What has no JSON form becomes its text."""
    if isinstance(value, str):
        return value if isinstance(value, _Encoded) else json.dumps(value)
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
        self._writing = threading.Lock()
        # Held from a call to its result, and to end a request, so that no call outlives one.
        self._calling = threading.RLock()
        self._request: int | None = None  # the id of the one in hand
        # Most bots never listen during a request, and read faster with no thread.
        self._listener: threading.Thread | None = None
        self._requests: SimpleQueue[dict[str, Any] | None] = SimpleQueue()
        self._results: SimpleQueue[dict[str, Any] | None] = SimpleQueue()
        self._cancelled = threading.Event()

    def receive(self) -> dict[str, Any] | None:
        """Returns the next request, or None when there will be no more."""
        request = self._requests.get() if self._listener else self._read()
        while request and request["op"] == "cancel":  # it came too late
            request = self._read()
        self._request = request["id"] if request else None
        return request

    def reply(self, request: int, fields: Mapping[str, object]) -> None:
        with self._calling:
            self._request = None
            self.send({"reply": request, **fields})

    def call(self, fields: Mapping[str, object]) -> dict[str, Any]:
        """Asks the runtime for something, and waits for the result."""
        with self._calling:
            if self._request is None:
                raise RuntimeError("reframe can be asked only while a hook or a step is running")
            self._start_listening()
            self.send({"event": "call", "request": self._request, **fields})
            result = self._results.get()
            if result is None:
                self._results.put(None)
                raise EOFError("reframe has ended")
            return result

    def await_cancel(self, seconds: float) -> bool:
        if not self._listener:
            self._start_listening()
            seconds = max(seconds, 0.002)  # time to read a line that is already there
        return self._cancelled.wait(seconds)

    def _read(self) -> dict[str, Any] | None:
        line = self._in.readline()
        return self._decoder.decode(line.decode()) if line else None

    def _start_listening(self) -> None:
        with self._calling:
            if not self._listener and self._request is not None:
                self._listener = threading.Thread(target=self._listen, daemon=True)
                self._listener.start()

    def _listen(self) -> None:
        try:
            while message := self._read():
                if message["op"] == "cancel":
                    self._cancelled.set()
                elif message["op"] == "result":
                    self._results.put(message)
                else:
                    self._cancelled.clear()
                    self._requests.put(message)
        finally:
            self._cancelled.set()
            self._results.put(None)
            self._requests.put(None)

    def send(self, message: Mapping[str, object]) -> None:
        # The first newline ends whatever was left unfinished before run.
        line = f"\n{_encode(message)}\n".encode()
        with self._writing:
            self._out.write(line)
            self._out.flush()

"""The pages and what they call. Formulas are read in the workers only, and a key never leaves the server."""

from __future__ import annotations

import json
import re
import secrets
import socket
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import platformdirs
from flask import Flask, Response, abort, g, redirect, request
from markupsafe import Markup
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from workbench.errors import InputError
from workbench.processes import cores
from workbench.teaching.fitting import GLANCE
from workbench.teaching.key import Key, load_key
from workbench.teaching.lesson import TEMPLATES
from workbench.teaching.live import feedback, guards, pad
from workbench.teaching.live.feedback import Feedback
from workbench.teaching.live.workers import Busy, OverLimit, WatchedPool
from workbench.teaching.store import WORK, Store, Student

USUAL_PORT = 8421
MAX_CHARACTERS = 10_000  # in one field
MAX_NAME = 100
MAX_BYTES = 200_000  # in one request
QUICK_SECONDS, THOROUGH_SECONDS = 2.0, 30.0  # of processor time, for one chain or the pad
COOKIE = "workbench"

_CODE = re.compile(r"[0-9a-f]{4}(-[0-9a-f]{4}){5}")
_YEAR = 365 * 24 * 3600
_STOPPED = Feedback('<p class="quiet">Checking this took too much time or memory, and was stopped.</p>', "undecided")


@dataclass(frozen=True)
class _Place:
    """The pad, or a worksheet."""

    title: str
    store: Store
    key: Key | None = None

    @property
    def fields(self) -> set[str]:
        return {"name", *(f"Q{n}" for n in self.key.variants[0].questions)} if self.key else set(pad.FIELDS)


class _Site:
    def __init__(self, places: Mapping[str, _Place], quick: WatchedPool, thorough: WatchedPool) -> None:
        self._places, self._quick, self._thorough = places, quick, thorough
        own = {name: (TEMPLATES / name).read_bytes() for name in ("live.css", "live.js")}
        self._assets = feedback.typesetter().assets() | own

    def application(self, names: Collection[str]) -> Flask:
        app = Flask(__name__, static_folder=None)
        app.config["MAX_CONTENT_LENGTH"] = MAX_BYTES
        app.before_request(partial(guards.refuse_other_sites, names))
        app.before_request(_recognise)
        app.after_request(guards.protect)
        app.after_request(_remember)
        app.register_error_handler(HTTPException, lambda error: _text(error.description, error.code))
        app.register_error_handler(InputError, lambda error: _text(str(error), 409))
        app.register_error_handler(Busy, lambda error: _text("The server is busy.", 503))
        app.get("/")(self.front)
        app.get("/<name>")(self.page)
        app.get("/<name>/work")(self.work)
        app.put("/<name>/work")(self.save)
        app.post("/<name>/feedback")(self.check)
        app.get("/pad/scratch.py")(self.download)
        app.post("/student")(self.switch)
        return app

    def front(self) -> Any:
        return self._render("front.html") if len(self._places) > 1 else redirect("pad")

    def page(self, name: str) -> Response | bytes:
        if name in self._assets:
            kind = "text/css" if name.endswith(".css") else "text/javascript"
            response = Response(self._assets[name], mimetype=kind, headers={"Cache-Control": "no-cache"})
            response.add_etag()
            response.make_conditional(request)
            return response
        place, student = self._enter(name)
        if place.key is None:
            return self._render("pad.html", name=name)
        sheet = Markup(place.key.variants[student.variant(len(place.key.variants)) - 1].page)
        return self._render("answering.html", name=name, title=place.title, sheet=sheet, longest_name=MAX_NAME)

    def work(self, name: str) -> dict[str, str]:
        place, student = self._enter(name)
        return ({} if place.key else pad.FIELDS) | student.fields

    def save(self, name: str) -> dict[str, str]:
        place, fields = self._place(name), _body()
        for field, text in fields.items():
            most = MAX_NAME if field == "name" else MAX_CHARACTERS
            if field not in place.fields or not isinstance(text, str):
                abort(400, "That is no text for a field of this page.")
            if len(text) > most:
                abort(413, f"A field holds at most {most:,} characters.")
        place.store.update(_code(), {field: text.encode(errors="replace").decode() for field, text in fields.items()})
        return {}

    def check(self, name: str) -> dict[str, dict[str, str]]:
        """Of what is saved. A `thorough` check has the effort that marking has, and workers of its own."""
        options, code = _body(), _code()
        place, student = self._enter(name)
        workers, effort = (self._thorough, 1.0) if options.get("thorough") else (self._quick, GLANCE)
        found: dict[str, Feedback] = {}
        for fields, job, arguments in _jobs(place, student):
            if options.get("field") in (None, *fields):
                try:
                    found |= workers.run(code, job, *arguments, student.fields, effort)
                except OverLimit:
                    found |= {field: _STOPPED for field in fields if student.fields.get(field)}
        return {field: x._asdict() for field, x in found.items()}

    def download(self) -> Response:
        try:
            text = self._quick.run(_code(), feedback.download, self._enter("pad")[1].fields)
        except OverLimit:
            abort(413, "Reading the pad took too much time or memory.")
        if isinstance(text, InputError):
            raise text
        return Response(text, mimetype="text/x-python", headers={"Content-Disposition": "attachment"})

    def switch(self) -> dict[str, str]:
        """To the student with this code; without one, to a new student."""
        code = str(_body().get("code", "")).strip().lower()
        if code and not (_CODE.fullmatch(code) and any(place.store.knows(code) for place in self._places.values())):
            abort(404, "Nobody has that code.")
        g.code = code or _new_code()
        return {}

    def _place(self, name: str) -> _Place:
        return self._places.get(name) or abort(404, "There is no such page.")

    def _enter(self, name: str) -> tuple[_Place, Student]:
        place = self._place(name)
        return place, place.store.update(g.code, {})

    def _render(self, template: str, **context: object) -> bytes:
        titles = {name: place.title for name, place in self._places.items()}
        return feedback.typesetter().page(template, "", **{"name": "", **context}, titles=titles, code=g.code)


def _jobs(place: _Place, student: Student) -> Iterator[tuple[list[str], Callable[..., Any], tuple[object, ...]]]:
    """The fields that are checked together, and by what."""
    if place.key is None:
        yield list(pad.FIELDS), feedback.on_pad, ()
        return
    for exercise in place.key.variants[student.variant(len(place.key.variants)) - 1].exercises:
        yield [f"Q{number}" for number in exercise.blanks.values()], feedback.on_answers, (exercise,)


def _new_code() -> str:
    return "-".join(secrets.token_hex(2) for _ in range(6))


def _recognise() -> None:
    code = request.cookies.get(COOKIE, "")
    g.code = code if _CODE.fullmatch(code) else _new_code()


def _remember(response: Response) -> Response:
    """Only a page or a switch gives a code out, so that no stray request takes a student's place."""
    gives_code = request.endpoint == "switch" or response.mimetype == "text/html"
    if gives_code and response.status_code == 200:
        response.set_cookie(COOKIE, g.code, max_age=_YEAR, httponly=True, samesite="Lax")
    return response


def _code() -> str:
    if g.code != request.cookies.get(COOKIE):
        abort(403, "This page needs its cookie: allow it, and load the page again.")
    return str(g.code)


def _body() -> dict[str, Any]:
    """A form on another site cannot send JSON."""
    if not request.is_json:
        abort(415, "The request has to be JSON.")
    try:
        body = json.loads(request.get_data())
    except (ValueError, RecursionError):
        body = None
    return body if isinstance(body, dict) else abort(400, "The request has to be a JSON object.")


def _text(message: str, status: int) -> Response:
    return Response(message, status, mimetype="text/plain")


def _places(worksheets: Iterable[str | PathLike[str]], scratch: Path) -> dict[str, _Place]:
    places = dict[str, _Place]()
    for key in (load_key(Path(folder)) for folder in worksheets):
        if not key.variants[0].page:
            raise InputError(f"{key.path} is from an earlier version, and has no page: write the worksheet again")
        name = re.sub(r"[^\w-]+", "-", key.path.resolve().parent.parent.name)
        if name in ("pad", "student", *places):
            raise InputError(f"{key.path}: the address /{name} is taken, so give the worksheet's folder another name")
        places[name] = _Place(key.title, Store(key.path.with_name(WORK), key.digest), key)
    scratch.parent.mkdir(parents=True, exist_ok=True)
    return places | {"pad": _Place("Scratch pad", Store(scratch))}


@contextmanager
def _listening(host: str, port: int) -> Iterator[socket.socket]:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}. Choose another --port or --host") from None
    with listener:
        yield listener


def serve(
    *worksheets: str | PathLike[str],
    host: str = "127.0.0.1",
    port: int = USUAL_PORT,
    names: Iterable[str] = (),
    scratch: str | PathLike[str] | None = None,
    ready: Callable[[str], object] = print,
) -> None:
    """Serve the scratch pad and the worksheets in these folders, until interrupted.

    `ready` is given the address. With port 0 the system picks one. `names` are further host names to answer to.
    `scratch` is the file that keeps the pads.
    """
    places = _places(worksheets, Path(scratch or platformdirs.user_data_path("proof-workbench") / "scratch.sqlite"))
    with ExitStack() as stack:
        listener = stack.enter_context(_listening(host, port))
        # More than the cores, so that one is free while another is stuck.
        quick = stack.enter_context(closing(WatchedPool(min(cores() + 1, 8), QUICK_SECONDS, 10, feedback.warm_up)))
        thorough = stack.enter_context(closing(WatchedPool(1 + cores() // 8, THOROUGH_SECONDS, 0.5, feedback.warm_up)))
        allowed = {name.lower() for name in ("localhost", host, socket.gethostname(), *names)}
        application = _Site(places, quick, thorough).application(allowed)
        limits: dict[str, Any] = {"max_request_body_size": MAX_BYTES, "connection_limit": 500, "threads": 48}
        server = stack.enter_context(closing(create_server(application, sockets=[listener], **limits)))
        quick.await_start()
        thorough.await_start()
        shown = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        ready(f"http://{shown}:{listener.getsockname()[1]}/")
        server.run()

"""The routes of the server."""

import asyncio
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, HTTPException, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException as Refused
from starlette.types import ASGIApp

from sociolect import __version__
from sociolect.base.errors import InputError, choose, listed
from sociolect.base.progress import warn
from sociolect.base.threads import thread_count
from sociolect.model.model import Model
from sociolect.model.scoring import Sum
from sociolect.report.html import stylesheet
from sociolect.serve import answers, schema
from sociolect.serve.answers import Json
from sociolect.serve.guard import Guard, reply
from sociolect.serve.settings import Settings

_QUICK_CHARS, _QUICK_TEXTS = 4000, 8  # this little is scored at once: a thread would take longer to wake
_EXPLAINED_SHARE = 10  # an explanation costs about as much as this many predictions
_QUICK_VIEWS = {"chars", "cased-chars", "words", "tokens", "quoted-chars", "quoted-tokens"}
_PROBLEMS: dict[int | str, Any] = {"4XX": {"model": schema.Problem, "description": "A bad request, and why"}}


class _Service:
    def __init__(self, models: Mapping[str, Model], settings: Settings) -> None:
        self.models, self.settings = models, settings
        self.quick = {name for name, model in models.items() if _is_quick(model)}
        self.pool = ThreadPoolExecutor(thread_count())

    async def answer(self, request: Any, work: Callable[..., list[Json]]) -> list[Json]:
        if request.model is None and len(self.models) > 1:
            raise InputError(f"Several models are served. Name one as model: {listed(self.models, 40)}.")
        name = next(iter(self.models)) if request.model is None else request.model
        model, (posts, heads) = choose(self.models, name, "model"), answers.rows_of(request)
        explaining, most = work is answers.explanations, self.settings.batch
        if len(posts.texts) > most:
            raise HTTPException(
                413, f"The request has {len(posts.texts):,} texts, over {most:,}. See --max-batch."
            )
        if explaining and len(posts) > (most := max(most // _EXPLAINED_SHARE, 1)):
            raise HTTPException(413, f"The request asks for over {most:,} explanations. See --max-batch.")

        def results() -> list[Json]:
            try:
                made = work(model, posts, request.target, request) if heads else []
            except InputError:
                raise
            except Exception as error:
                # An error's own message may quote a text, so only its kind and place are logged.
                warn(f"{type(error).__name__} at:\n{''.join(traceback.format_tb(error.__traceback__))}")
                raise HTTPException(500, "The server failed on this request; its log says where.") from None
            return [head | result for head, result in zip(heads, made, strict=True)]

        small = len(posts.texts) <= _QUICK_TEXTS and sum(map(len, posts.texts)) <= _QUICK_CHARS
        if small and name in self.quick and not explaining:
            return results()
        return await asyncio.wrap_future(self.pool.submit(copy_context().run, results))


def _is_quick(model: Model) -> bool:
    """Whether a short text is scored in well under a millisecond, with no tagger or forest."""
    return not model.recipe.text.mask_names and all(
        isinstance(one.scoring, Sum)
        and not one.scoring.others
        and all(reader.view.name in _QUICK_VIEWS for reader in one.readers.values())
        for one in model.classifiers
    )


def create_app(models: Mapping[str, Model], settings: Settings) -> ASGIApp:
    """The API and the page for some named models."""
    # FastAPI's own documentation pages load scripts from the internet.
    app = FastAPI(title="sociolect", version=__version__, docs_url=None, redoc_url=None, responses=_PROBLEMS)
    service = _Service(models, settings)

    @app.post("/predict", response_model=schema.Prediction)
    async def predict(request: schema.PredictOne) -> Response:
        """Label one text, or one author's posts."""
        return reply((await service.answer(request, answers.predictions))[0])

    @app.post("/predict/batch", response_model=schema.Predictions)
    async def predict_batch(request: schema.PredictMany) -> Response:
        """Label each text, or each author."""
        return reply({"results": await service.answer(request, answers.predictions)})

    @app.post("/explain", response_model=schema.Evidence)
    async def explain(request: schema.ExplainOne) -> Response:
        """The evidence in one text, or in one author's posts."""
        return reply((await service.answer(request, answers.explanations))[0])

    @app.post("/explain/batch", response_model=schema.Explanations)
    async def explain_batch(request: schema.ExplainMany) -> Response:
        """The evidence for each text, or each author."""
        return reply({"results": await service.answer(request, answers.explanations)})

    @app.get("/models", response_model=list[schema.ModelInfo])
    async def list_models() -> Response:
        """The models that are served, with their labels and held-out scores."""
        return reply([answers.about(name, model) for name, model in models.items()])

    @app.get("/health", response_model=schema.Health)
    async def health() -> Response:
        """Answers once the models are ready."""
        return reply({"status": "ok"})

    _add_page(app, settings)
    app.add_exception_handler(InputError, _problem)
    app.add_exception_handler(RequestValidationError, _problem)
    app.add_exception_handler(Refused, _problem)
    if settings.token is not None:
        description = app.openapi()
        description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"token": []}]
    return Guard(app, settings)


def _add_page(app: FastAPI, settings: Settings) -> None:
    def static(name: str) -> str:
        return (files(__package__) / "static" / name).read_text(encoding="utf-8")

    def add(path: str, content: str, kind: str) -> None:
        app.add_api_route(path, lambda: Response(content, media_type=kind), include_in_schema=False)

    page = static("page.html")
    add(
        "/",
        page if settings.token is None else page.replace('id="locked" hidden', 'id="locked"'),
        "text/html",
    )
    add("/page.js", static("page.js"), "text/javascript")
    add("/page.css", stylesheet() + static("page.css"), "text/css")


async def _problem(request: Any, error: Exception) -> Response:
    """One sentence on what is wrong, which never repeats a text."""
    if isinstance(error, Refused):
        detail = error.detail
        if error.status_code == 400:
            detail += ". Send a JSON object in UTF-8."
        if error.status_code in (404, 405):
            detail += ". POST to /predict or /explain; /openapi.json lists every route."
        return reply({"detail": detail}, error.status_code, dict(error.headers or {}))
    if not isinstance(error, RequestValidationError):
        return reply({"detail": str(error)}, 422)
    causes = [
        f"The body is not JSON: {one['ctx']['error']}, at character {one['loc'][-1]}"
        if one["type"] == "json_invalid"
        else f"{'.'.join(map(str, one['loc'][1:])) or 'body'}: {one['msg'].removeprefix('Value error, ')}"
        for one in error.errors()[:5]
    ]
    return reply({"detail": "; ".join(causes) + "."}, 422)

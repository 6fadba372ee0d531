"""Every error as one shape, with its status."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from services.core import logs
from services.core.decoding import storable
from services.core.errors import Conflict, Forbidden, NotFound, ProofdeskError, SignedOut, Unavailable
from services.intake import otlp
from services.pipeline.integration import OverCapacity


class TooLarge(ProofdeskError):
    """Over a stated limit."""


class Error(BaseModel):
    error: str  # a fixed word for programs
    message: str


_STATUSES = {
    SignedOut: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    TooLarge: 413,
    otlp.Undecodable: 400,
    otlp.Oversized: 413,
    otlp.Unsupported: 415,
    OverCapacity: 429,
    Unavailable: 503,
}

ERRORS: dict[int | str, dict[str, Any]] = {status: {"model": Error} for status in sorted({*_STATUSES.values(), 422})}


def language_of(headers: Headers) -> str:
    return "zh" if headers.get("accept-language", "").lower().startswith("zh") else "en"


def response(error: ProofdeskError, headers: Headers) -> JSONResponse:
    status = _STATUSES.get(type(error), 422)
    extra = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "5"}}.get(status)
    return JSONResponse({"error": error.kind, "message": storable(error.message(language_of(headers)))}, status, extra)


def handle_errors(api: FastAPI) -> None:
    """Answers every error as JSON with a kind and a message. An unexpected one gives only its id in the log."""

    @api.exception_handler(ProofdeskError)
    def known(request: Request, error: ProofdeskError) -> JSONResponse:
        return response(error, request.headers)

    @api.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        return response(ProofdeskError("bad_request", field=field, cause=first["msg"]), request.headers)

    @api.exception_handler(HTTPException)
    def other(request: Request, error: HTTPException) -> JSONResponse:
        if isinstance(error.__cause__, TooLarge):  # FastAPI wraps what goes wrong while it reads a body
            return response(error.__cause__, request.headers)
        return JSONResponse({"error": "http", "message": error.detail}, error.status_code, error.headers)

    @api.exception_handler(Exception)
    def unexpected(request: Request, error: Exception) -> JSONResponse:
        shown = ProofdeskError("unexpected_with_id", id=logs.failure("request failed", error))
        return JSONResponse({"error": "unexpected", "message": shown.message(language_of(request.headers))}, 500)

"""One streamed request to the model. Every way in which it can fail is a quick `ModelError`."""

import asyncio
import os
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import cast

import httpx2
import openai
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from ops_assistant.planners.model.chat import ChatCompletions
from ops_assistant.planners.model.exchange import Dialect, Draft, Json, ModelError, Prompt
from ops_assistant.planners.model.refusals import RefusedError
from ops_assistant.planners.model.responses import Responses
from ops_common.settings.model import ModelSettings
from ops_common.urls import is_private_url

CONNECT_SECONDS = 3
THINKING_SECONDS = 60
RETRY_SECONDS = 0.25
MAX_RETRY_SECONDS = 2
MAX_ATTEMPTS = 4
MAX_REPLY_CHARACTERS = 200_000
MAX_STREAM_CHARACTERS = 20_000_000
NO_KEY = "no-key-needed"  # The SDK demands one even for a local server.

_EVENT = TypeAdapter(Json)


class Endpoint:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._dialect: Dialect = Responses() if settings.api == "responses" else ChatCompletions()
        url = str(settings.base_url) if settings.base_url else None
        # A proxy from the environment could not reach a local model, and would see the logs.
        is_local = url is not None and url.startswith("http:") and is_private_url(url)
        self._client = openai.AsyncOpenAI(
            api_key=os.environ.get("OPENAI_API_KEY", "").strip() or NO_KEY,
            base_url=url,
            http_client=openai.DefaultAsyncHttpxClient(trust_env=not is_local),
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            max_retries=0,  # The SDK would wait for up to two minutes.
        )
        self.address = self._client.base_url.netloc.decode()

    async def aclose(self) -> None:
        await self._client.close()

    async def complete(
        self, prompt: Prompt, on_text: Callable[[str], None] = lambda _: None
    ) -> Draft:
        if self._client.api_key == NO_KEY and self.address == "api.openai.com":
            raise ModelError("The model has no key. Set OPENAI_API_KEY, or model.base_url.")
        if not (self._client.api_key.isascii() and self._client.api_key.isprintable()):
            raise ModelError("OPENAI_API_KEY holds characters that no key has. Paste it again.")
        try:
            async with asyncio.timeout(self._settings.timeout_seconds) as silence:
                return await self._read(await self._open(prompt), silence, on_text)
        except RefusedError as refusal:
            raise refusal.explained(self._client.api_key) from None
        except TimeoutError:
            raise ModelError(
                f"The model at {self.address} was silent for too long. If it is only slow, raise "
                f"model.timeout_seconds from {self._settings.timeout_seconds:g}."
            ) from None
        except openai.APIConnectionError:
            raise ModelError(
                f"Cannot reach the model at {self.address}. Check model.base_url, and that it runs."
            ) from None
        except (httpx2.SSEError, ValidationError):
            raise ModelError(
                f"{self.address} does not stream as an OpenAI-compatible API does. "
                "Check model.base_url, which usually ends in /v1."
            ) from None

    async def _open(self, prompt: Prompt) -> httpx2.Response:
        may_retry = True
        for attempts_left in reversed(range(MAX_ATTEMPTS)):
            body = self._body(prompt)
            try:
                stream = await self._client.post(
                    self._dialect.path,
                    content=to_json(body),  # Several times faster than the SDK's encoder.
                    cast_to=object,
                    options={"security": {"bearer_auth": True}},
                    stream=True,
                    stream_cls=openai.AsyncStream[object],
                )
            except openai.APIConnectionError:
                if not (may_retry and attempts_left):
                    raise
                pause = RETRY_SECONDS
            except openai.APIStatusError as error:
                refusal = RefusedError(error.body, error.status_code)
                pause = _pause_asked_for(error.response)
                if attempts_left and self._dialect.adapt(refusal.complaint, body):
                    continue
                if not (may_retry and attempts_left and pause <= MAX_RETRY_SECONDS):
                    raise refusal from None
            else:
                break
            may_retry = False
            await asyncio.sleep(pause)
        # The SDK's own iterator hides [DONE], which tells a finished stream from a broken one.
        return stream.response

    def _body(self, prompt: Prompt) -> Json:
        fixed = {"model": self._settings.name, "stream": True}
        body = self._dialect.body(prompt) | self._settings.options | fixed
        return {name: value for name, value in body.items() if value is not None}

    async def _read(
        self, response: httpx2.Response, silence: asyncio.Timeout, on_text: Callable[[str], None]
    ) -> Draft:
        reader = self._dialect.reader()
        draft, patience = reader.draft, self._settings.timeout_seconds
        received = 0
        async with aclosing(response), aclosing(_payloads(response)) as payloads:
            async for payload in payloads:
                if payload == "[DONE]":
                    draft.ending = draft.ending or "complete"
                    continue
                shown, received = len(draft.text), received + len(payload)
                if reader.read(_parse(payload)):
                    seconds = max(patience, THINKING_SECONDS) if draft.thinking_unseen else patience
                    silence.reschedule(asyncio.get_running_loop().time() + seconds)
                if draft.size > MAX_REPLY_CHARACTERS or received > MAX_STREAM_CHARACTERS:
                    raise ModelError("The model's reply does not end. Try another model.")
                if text := draft.text[shown:]:
                    on_text(text)
        if draft.ending is None:
            raise ModelError(f"The model at {self.address} broke off in the middle of its reply.")
        return draft


async def _payloads(response: httpx2.Response) -> AsyncGenerator[str]:
    events = cast("AsyncGenerator[httpx2.ServerSentEvent]", aiter(httpx2.EventSource(response)))
    try:
        async with aclosing(events):
            async for event in events:
                if event.data:
                    yield event.data
    except (httpx2.NetworkError, httpx2.ProtocolError, httpx2.DecodingError):
        return  # The draft shows whether the reply was complete by then.


def _parse(payload: str) -> Json:
    match event := _EVENT.validate_json(payload):
        case {"error": error} | {"response": {"error": error}} if error:
            raise RefusedError(error)
        case {"type": "error"} | {"object": "error"}:
            raise RefusedError(event)
    return event


def _pause_asked_for(response: httpx2.Response) -> float:
    """Infinite where asking again cannot help."""
    if response.status_code not in (408, 409, 429) and not response.is_server_error:
        return float("inf")
    try:
        return float(response.headers.get("retry-after", RETRY_SECONDS))
    except ValueError:
        return float("inf")  # A date, which is never soon.

"""The one place that talks to a model provider, and translates its errors."""

import os
import re
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import anyio
import pydantic
import pydantic_ai
from pydantic_ai import Agent, NativeOutput
from pydantic_ai.exceptions import AgentRunError, ModelAPIError, ModelHTTPError, UserError
from pydantic_ai.messages import ModelMessage
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.usage import RunUsage

from yosoi_browser.errors import InputError, ModelError

SendPrompt = Callable[[str, type[pydantic.BaseModel]], Awaitable[pydantic.BaseModel]]
MAX_REPLY_TOKENS = 4000
KEY_VARIABLE = "YOSOI_MODEL_KEY"
SERVER = re.compile(r"(?P<url>https?://[^#]+)(?:#(?P<name>.+))?")


class ModelClient:
    def __init__(self, name: str, timeout: float, counts: Counter[str]) -> None:
        self._name, self._timeout, self._counts = name, timeout, counts
        self._server = SERVER.fullmatch(name)
        provider, _, model = name.partition(":")
        try:
            if not self._server:
                infer_provider_class(provider if model else "")
        except ValueError:
            raise InputError(
                f"{name!r} is not a model; write provider:name, such as ollama:qwen3, or the"
                " base URL of an OpenAI-compatible server"
            ) from None
        except ImportError:
            raise InputError(
                f"the client for {provider} is not installed; run: pip install"
                f" 'pydantic-ai-slim[{provider}]'"
            ) from None

    @asynccontextmanager
    async def conversation(self, instructions: str) -> AsyncIterator[SendPrompt]:
        """A function that sends a message and gives the reply, in the schema asked for."""
        vars(pydantic_ai)["BANNER_ENABLED"] = False
        history: list[ModelMessage] = []
        try:
            agent = Agent(self._model(), instructions=instructions, retries=0)
        except UserError as error:
            raise ModelError(str(error).partition("\n")[0]) from None

        async def ask(prompt: str, schema: type[pydantic.BaseModel]) -> pydantic.BaseModel:
            usage = RunUsage()
            # Small local models call tools badly, but their servers can enforce a schema.
            output: Any = NativeOutput(schema) if self._server else schema
            try:
                with anyio.fail_after(self._timeout):
                    result = await agent.run(
                        prompt,
                        output_type=output,
                        message_history=history,
                        model_settings={"max_tokens": MAX_REPLY_TOKENS},
                        usage=usage,
                    )
            except (AgentRunError, TimeoutError, ValueError) as error:
                raise ModelError(self._explained(error)) from None
            finally:
                self._counts.update(
                    model_calls=1,
                    input_tokens=usage.input_tokens,
                    output_tokens=usage.output_tokens,
                )
            history[:] = result.all_messages()
            reply: pydantic.BaseModel = result.output
            return reply

        async with agent:
            yield ask

    def _model(self) -> Model:
        if not self._server:
            return infer_model(self._name)
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        # Left to itself, the client would tell any server the user's OpenAI key and account.
        key = os.environ.get(KEY_VARIABLE, "").strip() or "none"
        provider = OpenAIProvider(base_url=self._server["url"], api_key=key)
        provider.client.organization = provider.client.project = None
        return OpenAIChatModel(self._server["name"] or "default", provider=provider)

    def _explained(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            return f"it did not answer within {self._timeout:g} s (twice --timeout)"
        if isinstance(error, ModelHTTPError):
            variable = KEY_VARIABLE if self._server else "the provider's API key variable"
            cures = {
                401: f"its API key was refused; check {variable}",
                403: "its API key is not allowed to use this model",
                404: "the server does not know this model or path; check --model",
                429: "it is rate-limited or out of quota; try again later",
            }
            return f"{cures.get(error.status_code, 'its server failed')} (HTTP {error.status_code})"
        if isinstance(error, ModelAPIError) and "onnect" in str(error):
            return "its server could not be reached; check the address"
        return "its reply was not a list of selectors"

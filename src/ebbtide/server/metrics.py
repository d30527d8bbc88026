"""Prometheus metrics, summed over workers."""

import os
import time

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_REGISTRY = CollectorRegistry()
_REQUESTS = Histogram(
    "ebbtide_request_seconds",
    "How long requests took.",
    ["operation", "status"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    registry=_REGISTRY,
)
ANSWERS = Counter("ebbtide_answers", "New answers, other than those of practice tests and imports.", registry=_REGISTRY)


def exposition() -> bytes:
    """Write the metrics in Prometheus's text format."""
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(_REGISTRY)
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)


class Stopwatch:
    """Times each request under the name of its operation, so that no id of a learner becomes a label."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on, and note how it ended."""
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        start, status = time.perf_counter(), 500

        async def watched(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self.app(scope, receive, watched)
        finally:
            _REQUESTS.labels(getattr(scope.get("route"), "name", "other"), status).observe(time.perf_counter() - start)

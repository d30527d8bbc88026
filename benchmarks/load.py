"""A bounded load of studying learners on a loopback server. It speaks HTTP by hand, to leave the CPU to the server."""

import asyncio
import json
import re
import time
from collections import deque
from itertools import count
from random import Random

CONNECTIONS = 8


class Connection:
    def __init__(self, url):
        self.port, self.streams = int(url.rpartition(":")[2]), None

    async def call(self, method, path, body=None, key=None):
        """Return the status and the JSON of a response; status 0 if the connection failed."""
        content = b"" if body is None else json.dumps(body).encode()
        head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        head += f"Authorization: Bearer {key}\r\n" if key else ""
        try:
            reader, writer = self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
            writer.write(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
            reply = await reader.readuntil(b"\r\n\r\n")
            length = int(re.search(rb"content-length: (\d+)", reply)[1])
            return int(reply[9:12]), json.loads(await reader.readexactly(length))
        except (OSError, asyncio.IncompleteReadError):
            self.close()
            return 0, None

    def close(self):
        if self.streams:
            self.streams[1].close()
        self.streams = None


class Crowd:
    """Learners who take turns to answer the question they were last given, rightly 4 times in 5.

    Attributes:
        keys: The bearer token to send for each learner who has one.
        acknowledged: The learner and id of each answer that the server has confirmed.
        failures: When each request failed that had to be sent again.
    """

    def __init__(self, url, learners, meanings, questions=None):
        self.url, self.meanings, self.questions = url, meanings, dict(questions or {})
        self.keys, self.acknowledged, self.failures = {}, [], []
        self._waiting, self._random, self._prefix, self._ids = deque(learners), Random(0), time.time_ns(), count()

    def arrive(self):
        """Fetch everyone's first question. Returns how many were fetched a second."""
        learners = iter(list(self._waiting))

        async def fetch(connection):
            for learner in learners:
                reply = await self._insist(connection, "GET", f"/v1/learners/{learner}/next?extra=true")
                self.questions[learner] = reply["question"]

        return len(self._waiting) / self._run(fetch)

    def flat_out(self, seconds):
        """Answer as fast as the server replies. Returns how many answers were given a second."""
        before, end = len(self.acknowledged), time.perf_counter() + seconds

        async def answer(connection):
            while time.perf_counter() < end:
                await self._answer(connection)

        elapsed = self._run(answer)
        return (len(self.acknowledged) - before) / elapsed

    def paced(self, rate, seconds):
        """Answer at random moments. Returns each delay, counted from when the answer was due and not when it left."""
        start, delays = time.perf_counter(), []
        moments = iter(sorted(start + self._random.uniform(0, seconds) for _ in range(int(rate * seconds))))

        async def answer(connection):
            for due in moments:
                await asyncio.sleep(due - time.perf_counter())
                await self._answer(connection)
                delays.append(time.perf_counter() - due)

        self._run(answer)
        return delays

    async def _answer(self, connection):
        learner, id = self._waiting.popleft(), f"{self._prefix}-{next(self._ids)}"
        question = self.questions[learner]
        response = self.meanings[question["prompt"]["text"]] if self._random.random() < 0.8 else "no idea"
        body = {"id": id, "question": question, "response": response, "duration_ms": 4000, "extra": True}
        reply = await self._insist(
            connection, "POST", f"/v1/learners/{learner}/responses", body, self.keys.get(learner)
        )
        self.questions[learner] = reply.get("next", question)
        self.acknowledged.append((learner, id))
        self._waiting.append(learner)

    async def _insist(self, connection, *request):
        for _ in range(600):
            status, reply = await connection.call(*request)
            if status == 200:
                return reply
            assert status in (0, 503), reply
            self.failures.append(time.perf_counter())
            await asyncio.sleep(0.1)
        raise TimeoutError("the server did not come back within a minute")

    def _run(self, work):
        async def together():
            connections = [Connection(self.url) for _ in range(min(CONNECTIONS, len(self._waiting)))]
            await asyncio.gather(*map(work, connections))
            for connection in connections:
                connection.close()

        start = time.perf_counter()
        asyncio.run(together())
        return time.perf_counter() - start

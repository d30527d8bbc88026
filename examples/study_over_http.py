"""Study a small deck through the HTTP API, with a server started for the purpose and only the standard library."""

import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen
from uuid import uuid4

MEANINGS = {"perro": "dog", "gato": "cat", "casa": "house"}


def call(url, body=None):
    """GET a URL, or POST bytes or JSON to it."""
    if body is None or isinstance(body, bytes):
        request = Request(url, body)
    else:
        request = Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    with urlopen(request) as response:
        return json.load(response)


def study(ana):
    call(f"{ana}/imports?name=Spanish", "\n".join(map("\t".join, MEANINGS.items())).encode())
    question = call(f"{ana}/next")["question"]
    for _ in MEANINGS:
        prompt = question["prompt"]["text"]
        # Make the id once for each answer. If the request fails, send it again with the same one.
        turn = call(f"{ana}/responses", {"id": uuid4().hex, "question": question, "response": MEANINGS[prompt]})
        print(f"{prompt} {question['options']}: {turn['feedback']['verdict']}")
        question = turn["next"]
    for card in call(f"{ana}/recall?at=tomorrow")["cards"]:
        print(f"{card['item']}: {card['p']:.0%} tomorrow")


with TemporaryDirectory() as folder:
    command = [sys.executable, "-m", "ebbtide", "serve", "--port", "0", "--db", Path(folder, "demo.db")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            study(re.search(r"http://\S+\d", server.stdout.readline())[0] + "/v1/learners/ana")
        finally:
            server.terminate()

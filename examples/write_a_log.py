"""Write an answer log as an app would. These learners are simulated, and their log is ebbtide's bundled sample."""

import csv
import math
import random
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

WORDS = """perro gato casa libro agua sol luna mar árbol flor pan queso leche manzana ventana puerta calle ciudad
montaña río lluvia nieve viento fuego pájaro caballo mariposa murciélago zanahoria desayuno"""


def sittings(rng: random.Random) -> Iterator[datetime]:
    first = datetime(2026, 11, 30, 17, tzinfo=UTC)
    for day in sorted(rng.sample(range(28), 8)):
        yield first + timedelta(days=day, minutes=rng.randrange(240))


def answers(learner: str, difficulty: dict[str, float], rng: random.Random) -> Iterator[tuple[object, ...]]:
    """Every showing leaves a trace that fades as a power of its age."""
    ability, traces = rng.gauss(0, 0.5), {word: [] for word in difficulty}
    for now in sittings(rng):
        queue = rng.sample(sorted(difficulty), 16)
        while queue:
            word, seconds = queue.pop(0), rng.randint(3, 12)
            now += timedelta(seconds=seconds)
            format, guess = ("recall", 0) if traces[word] else ("choice", 0.25)
            strength = sum((now - seen).total_seconds() ** -0.2 for seen in traces[word]) + 0.02
            knows = 1 / (1 + math.exp(difficulty[word] - ability - 3 - 1.6 * math.log(strength)))
            correct = rng.random() < knows + (1 - knows) * guess
            traces[word].append(now)
            if not correct:
                queue.insert(4, word)
            yield learner, word, f"{now:%Y-%m-%dT%H:%M:%SZ}", int(correct), format, seconds * 1000


if __name__ == "__main__":
    rng = random.Random(1)
    difficulty = {word: rng.gauss(0.15 * (len(word) - 5), 0.5) for word in WORDS.split()}
    log = csv.writer(sys.stdout, lineterminator="\n")
    log.writerow(["learner", "item", "time", "correct", "format", "duration_ms"])
    for number in range(1, 13):
        log.writerows(answers(f"simulated-{number}", difficulty, rng))

"""Simulated results that need a whole `Session`: mixed formats, the order of a backlog, and how good forecasts are."""

from datetime import UTC, datetime
from random import Random

import numpy as np
import polars as pl

import ebbtide
from benchmarks.study import word_list
from ebbtide.models.contract import is_correct
from ebbtide.simulation.pupils import KINDS, make_pupil, mean_recall, respond
from ebbtide.simulation.scenarios import FIRST_SITTING, SCENARIOS, Scenario
from ebbtide.study.calendar import DAY
from ebbtide.study.questions import Question

RUNS = 4


def pupils(kind, scenario):
    return [make_pupil(KINDS[kind], scenario, run, RUNS, seed=0) for run in range(RUNS)]


def put(session, pupil, question, now):
    """Have a pupil answer, guessing where it can. Returns the time afterwards."""
    now = respond(pupil, int(question.item), now)
    if is_correct(pupil.answer[0]):
        response = question.right_option if question.options else question.card.answer
    else:
        response = Random(now).randrange(len(question.options)) if question.options else None
    session.answer(question, response, at=now, duration_ms=1000 * float(pupil.answer[0]["duration"]))
    return now


def sit(session, pupil, now):
    while question := session.next(at=now):
        now = put(session, pupil, question, now)
    return now


def exam_session(scenario, formats):
    exam = datetime.fromtimestamp(scenario.end, UTC)
    return ebbtide.Session(word_list(scenario.cards), exam=exam, minutes=scenario.minutes, formats=formats)


def exam_results(kind, scenario, formats):
    """Return the final recall, its forecast after the first sitting, and how often the range held it."""
    results = []
    for pupil in pupils(kind, scenario):
        session, (first, *later) = exam_session(scenario, formats), scenario.sittings.tolist()
        score = session.forecast(at=sit(session, pupil, first)).exams[0].if_kept
        for start in later:
            sit(session, pupil, start)
        recall = mean_recall(pupil, scenario.end)
        results.append((recall, score.mean, score.low <= recall <= score.high))
    return np.mean(results, axis=0)


def after_backlog(kind, order):
    """Learn 200 cards in two weeks, stay away for 90 days, and then have 3 minutes a day for a week."""
    scenario, recalls = Scenario("backlog", cards=200, days=14, minutes=40, exam=False), []
    deck, back = word_list(scenario.cards), FIRST_SITTING + 104 * DAY
    for pupil in pupils(kind, scenario):
        session = ebbtide.Session(deck, minutes=scenario.minutes, formats=["recall"])
        for start in scenario.sittings.tolist():
            sit(session, pupil, start)
        policy = "weakest" if order == "weakest" else "retain"
        session = ebbtide.Session(deck, session.learner, policy=policy, minutes=3, formats=["recall"])
        for day in range(7):
            (sit_strongest_first if order == "strongest due" else sit)(session, pupil, back + day * DAY)
        recalls.append(mean_recall(pupil, back + 37 * DAY))
    return np.mean(recalls)


def sit_strongest_first(session, pupil, now):
    due = session.due(at=now).filter(pl.col("due") <= datetime.fromtimestamp(now, UTC))
    for item, p in due.sort("p", descending=True).select("item", "p").iter_rows():
        if not session.today(at=now).done:
            now = put(session, pupil, Question(session.syllabus.card(item), "recall", p), now)


def main():
    for kind in KINDS:
        for name in ("three-days", "two-weeks"):
            typed, forecast, held = exam_results(kind, SCENARIOS[name], ["recall"])
            mixed = exam_results(kind, SCENARIOS[name], None)[0]
            print(f"{kind}, {name}: typed {typed:.1%}, mixed {mixed:.1%}; forecast {forecast:.1%}, in range {held:.0%}")
        orders = (f"{order} {after_backlog(kind, order):.1%}" for order in ("retain", "weakest", "strongest due"))
        print(f"{kind}, a month after a backlog: {', '.join(orders)}")


if __name__ == "__main__":
    main()

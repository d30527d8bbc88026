"""The plan in words: why this card now, and how the day stands."""

import math
from dataclasses import dataclass

from ebbtide.models.contract import Memory, Parameters
from ebbtide.study.agenda import FLASHCARDS, WEAKEST, WRITE, Agenda, recall_at
from ebbtide.study.calendar import DAY, HOUR, MINUTE
from ebbtide.study.policies.choice import priority
from ebbtide.study.policies.papers import NEVER_STUDIED


@dataclass(frozen=True, slots=True)
class Today:
    """How the study day stands.

    Attributes:
        minutes: The day's budget.
        done: Whether the budget is spent, or no card needs more of it.
        message: The same in a sentence, with a warning if there is no time to see every card before an exam.
    """

    minutes_spent: float
    minutes: float
    answered: int
    correct: int
    done: bool
    message: str


def describe_day(agenda: Agenda, done: bool, now: float) -> Today:
    """Sum up the day so far."""
    today = agenda.today[0]
    spent = float(today["spent"])
    if not len(agenda.slots):
        message = "There are no cards to study."
    elif spent >= agenda.budget:
        message = f"Done for today: you have studied for {span(spent)}."
    elif done and (agenda.slots["streak"] < 0).any():
        message = "Done for today: the cards that you keep missing can rest until tomorrow."
    elif done:
        message = "Done for today: no card needs more study."
    else:
        message = f"Up to {span(agenda.budget - spent)} to go today."
    if unseen := _out_of_reach(agenda, spent, now):
        message += f" There is not enough time before the exam: about {unseen} of the cards would go unseen."
    return Today(spent / MINUTE, agenda.budget / MINUTE, int(today["answered"]), int(today["correct"]), done, message)


def _out_of_reach(agenda: Agenda, spent: float, now: float) -> int:
    """Count the cards that would stay unseen even if all the time before their exams went to new ones."""
    left_today, seconds_each = max(agenda.budget - spent, 0), sum(agenda.pace) / 2
    unseen = short = 0
    for course in agenda.courses:
        if (exam := course["exam"]) < math.inf:
            unseen += int(course["unseen"])
            seconds = min(left_today, exam - now) + course["later_days"] * agenda.budget
            short = max(short, unseen - int(seconds / seconds_each))
    return short


def explain(parameters: Parameters, memory: Memory, agenda: Agenda, place: int, now: float) -> str:
    """Say why the policy asks for a card."""
    slot = agenda.slots[place]
    usage, exam = memory.usage[slot["card"]], agenda.courses[slot["course"]]["exam"]
    if not usage["answers"]:
        return "A new card."
    ago, p = span(now - usage["last"]), recall_at(parameters, memory, slot, now)
    value = priority(parameters, memory, agenda, slot, now, -math.inf)
    if usage["streak"] < 0:
        return f"You missed it {ago} ago."
    if value < 0:
        return f"Extra practice: its recall is {p:.0%}, and it could wait."
    if agenda.policy == WEAKEST:
        return f"Your weakest card: its recall is {p:.0%}."
    if agenda.policy == WRITE:
        return "It has yet to be right in this round."
    if agenda.policy == FLASHCARDS:
        return f"Last seen {ago} ago, " + ("and due." if value > NEVER_STUDIED else "and no card is due or new.")
    if exam < math.inf:
        at_exam = recall_at(parameters, memory, slot, exam)
        return f"Last seen {ago} ago. Left alone, its recall at the exam is {at_exam:.0%}."
    return f"Due today: last seen {ago} ago, its recall is {p:.0%} against a target of {agenda.target:.0%}."


def span(seconds: float) -> str:
    """Put a length of time in round words."""
    units = ((2 * DAY, DAY, "day"), (2 * HOUR, HOUR, "hour"), (MINUTE, MINUTE, "minute"), (-math.inf, 1.0, "second"))
    count, unit = next((round(max(seconds, 0) / size), unit) for least, size, unit in units if seconds >= least)
    return f"{count} {unit}{'' if count == 1 else 's'}"

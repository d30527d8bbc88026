"""What a learner has chosen about how they study."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from ebbtide.server.inputs import Form, Learner, Name, TheStore
from ebbtide.store.study import available_cues
from ebbtide.study.questions import ASKABLE, Askable
from ebbtide.study.session import Session
from ebbtide.study.settings import MAX_MINUTES, Policy, Settings

router = APIRouter(prefix="/v1/learners/{learner}/settings", tags=["settings"])


class Choices(Form):
    """Settings to change; those left out stay as they are. An exam's date belongs to its deck."""

    minutes: Annotated[float, Field(gt=0, le=MAX_MINUTES)] = Settings.minutes
    target: Annotated[float, Field(gt=0, le=0.99)] = Settings.target
    policy: Policy | None = None
    formats: Annotated[list[Askable], Field(min_length=1, max_length=len(ASKABLE))] | None = None
    cues: Annotated[list[Name], Field(min_length=1, max_length=1000)] | None = None
    strict: bool = Settings.strict
    zone: Name = Settings.zone
    rollover: Annotated[int, Field(ge=0, le=23)] = Settings.rollover
    available_cues: list[str] = Field([], description="Ignored, so that the settings can be sent back.")


class Chosen(Choices, extra="ignore", json_schema_serialization_defaults_required=True):
    """A learner's settings, and the cues that they can choose among. Cloze cards are always asked."""

    available_cues: list[str]


@router.get("")
def get_settings(store: TheStore, learner: Learner) -> Chosen:
    """Return the settings."""
    return store.study.view(learner, _chosen)


@router.patch("")
def change_settings(store: TheStore, learner: Learner, choices: Choices) -> Chosen:
    """Change some settings, and return them all."""
    store.study.configure(learner, **choices.model_dump(exclude_unset=True, exclude={"available_cues"}))
    return get_settings(store, learner)


def _chosen(session: Session) -> Chosen:
    settings = session.settings
    filled_in = {"formats": settings.formats or ASKABLE, "available_cues": available_cues(session)}
    return Chosen.model_validate(settings.to_json() | filled_in)

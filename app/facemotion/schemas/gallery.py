"""Collections, subjects and enrollments."""

from datetime import datetime

from pydantic import BaseModel, Field

from facemotion.advice import Advice
from facemotion.schemas.common import Body, Id, ProfileName


class NewCollection(Body):
    id: Id = Field(examples=["staff"])
    profile: ProfileName | None = Field(
        default=None, description="Left out, the service's default at the first enrollment."
    )
    motion: bool = Field(
        default=False, description="Reorder candidates that are too close to call by their motion."
    )


class ProfileChange(Body):
    profile: ProfileName


class Collection(BaseModel):
    id: str = Field(examples=["default"])
    profile: ProfileName
    profile_bound: bool = Field(description="False while it still follows the service's default.")
    motion: bool
    own_calibration: bool = Field(description="Whether it replaces its profile's calibration.")
    subject_count: int
    created_at: datetime


class Subject(BaseModel):
    id: str = Field(examples=["ada"])
    name: str | None = Field(examples=["Ada Lovelace"])
    enrollment_count: int
    created_at: datetime


class Capture(BaseModel):
    """What was seen in an upload."""

    frames_used: int = Field(examples=[6])
    face_px: int = Field(description="The face's size in the uploaded picture.", examples=[140])
    advice: list[Advice] = Field(description="What would make the next clip better.")


class Enrollment(Capture):
    id: str = Field(examples=["5f1c0e6b2a9d4c37e802"])
    subject_id: str = Field(examples=["ada"])
    profile: ProfileName
    consent: str | None
    created_at: datetime

"""Settings for asking libraries for their files."""

from pydantic import BaseModel, Field


class HarvestSettings(BaseModel):
    contact: str | None = Field(None, description="Your e-mail address or web page, sent in the User-Agent.")

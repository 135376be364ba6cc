"""Settings for `iiifwr serve`."""

from pydantic import BaseModel, Field


class ServerSettings(BaseModel):
    base_url: str | None = Field(None, description="The server's public address, used in every IIIF id and link.")

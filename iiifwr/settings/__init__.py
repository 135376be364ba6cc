"""Settings, from `iiifwr.toml`, then the environment, then flags."""

from iiifwr.settings.loading import Settings, load_settings

__all__ = ["Settings", "load_settings"]

"""The config that a report offers for download."""

import yaml

from docfuse.config.schema import Config

SITE_KEYS = {"mirror", "resources", "cluster", "storage"}
"""These describe a machine. They change no result, and would be wrong on another one."""


def config_yaml(config: Config) -> str:
    """Spell out every setting. Leaving out defaults would lose a `kind`, and any that overrides an inherited value."""
    return yaml.safe_dump(config.model_dump(mode="json", exclude=SITE_KEYS), sort_keys=False, allow_unicode=True)

"""Credibility's settings."""

from pydantic import Field

from riskbench import FeatureName, Options


class CredibilityOptions(Options):
    by: FeatureName | None = Field(
        None, description="The feature whose values are the classes. By default, the most telling."
    )

"""The GLM's settings, including an actuary's edits to its factors."""

from typing import Any, Literal, Self, get_origin

from pydantic import Field, model_validator

from riskbench import FeatureName, Options

Numeric = Literal["spline", "bands", "linear"]


class Edit(Options):
    """Also written as text: its fields in order between colons, and a list between slashes."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        if not isinstance(value, str | list):
            return value
        parts = value.split(":") if isinstance(value, str) else value
        required = sum(field.is_required() for field in cls.model_fields.values())
        if not required <= len(parts) <= len(cls.model_fields):
            raise ValueError(f'write it as {":".join(cls.model_fields)}, not "{value}".')
        fields = {}
        for (name, field), part in zip(cls.model_fields.items(), parts, strict=False):
            items = [item.strip() for item in str(part).split("/") if item.strip()]
            fields[name] = items if get_origin(field.annotation) is tuple else str(part).strip()
        return fields


class Shape(Edit):
    feature: FeatureName = Field(description="A numeric feature.")
    numeric: Numeric = Field("bands", description="How it enters.")
    at: tuple[float, ...] = Field(
        (), description="Its knots, or where each new band starts. Left empty, at quantiles."
    )


class Group(Edit):
    feature: FeatureName = Field(description="A factor.")
    levels: tuple[str, ...] = Field(min_length=1, description="Levels that share one relativity.")


class Cluster(Edit):
    feature: FeatureName = Field(description="A factor.")
    groups: int = Field(5, ge=2, le=30, description="How many groups its levels make.")


class Base(Edit):
    feature: FeatureName = Field(description="A factor or numeric feature.")
    level: str = Field(description="The base level, or a number in the base band.")


class Fixed(Edit):
    feature: FeatureName = Field(description="A factor or banded feature.")
    level: str = Field(description="The level, or a number in the band.")
    relativity: float = Field(description="Its relativity to the base; an addition in regression.")


class Interaction(Edit):
    first: FeatureName = Field(description="One feature.")
    second: FeatureName = Field(description="The other.")
    first_cuts: tuple[str, ...] = Field(
        (), description="Where the first's bands start, or its levels to set apart. May be empty."
    )
    second_cuts: tuple[str, ...] = Field((), description="The same for the second.")

    @model_validator(mode="after")
    def _has_two_features(self) -> Self:
        if self.first == self.second:
            raise ValueError(f'an interaction needs two features, but has "{self.first}" twice.')
        return self


class GlmOptions(Options):
    numeric: Numeric = Field("spline", description="How numeric features enter.")
    pieces: int | None = Field(
        None, ge=1, le=100, description="Bands or spline pieces per feature; by default, by size."
    )
    shapes: tuple[Shape, ...] = Field(
        (), description="One feature's own form, bands or knots, such as Age:bands:25/40/60."
    )
    interactions: tuple[Interaction, ...] = Field(
        (), description="Two-way tables, such as Age:Power, or Age:Power:60:50 with cuts."
    )
    groups: tuple[Group, ...] = Field(
        (), description="Levels that share a relativity, such as Region:North/East."
    )
    clusters: tuple[Cluster, ...] = Field(
        (), description="Factors to group by credibility-weighted risk, such as Region:5."
    )
    bases: tuple[Base, ...] = Field(
        (), description="Base levels other than the largest, such as Region:North."
    )
    fixed: tuple[Fixed, ...] = Field(
        (), description="Relativities set by hand, such as Fuel:Diesel:1.1. The rest adjust."
    )
    thin: float = Field(
        5, ge=0, description="Levels expecting fewer claims (in regression, rows) are pooled."
    )
    balance: bool = Field(
        True, description="Scale rates to the training total if they miss it by over 0.5%."
    )

"""The base of every group of settings: it drives forms, `--set`, validation and the study."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from riskbench.errors import UserError, require

# Forms read `choices` to offer the right list of names.
ColumnName = Annotated[str, Field(json_schema_extra={"choices": "columns"})]
FeatureName = Annotated[str, Field(json_schema_extra={"choices": "features"})]
ModelName = Annotated[str, Field(json_schema_extra={"choices": "models"})]
ModelId = Annotated[str, Field(json_schema_extra={"choices": "learners"})]  # Entered or not.
NONE: dict[str, Any] = {"blank": "None"}  # As `json_schema_extra`, where `None` is not "automatic".


class Options(BaseModel):
    """Frozen settings. Give each field a default and a one-line `description`.

    TOML has no null, so a field that may be `None` has it as its default, meaning "automatic".
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @field_validator("*", mode="before")
    @classmethod
    def _split_lists(cls, value: object, info: ValidationInfo) -> object:
        field = cls.model_fields[str(info.field_name)]
        if isinstance(value, str | int | float) and get_origin(field.annotation) is tuple:
            return [part.strip() for part in str(value).split(",") if part.strip()]
        return value

    @classmethod
    def parse(cls, values: Mapping[str, Any], owner: str = "") -> Self:
        """Validate `values`, naming each mistake as `owner.option`."""
        for name in values:
            require(name, cls.model_fields, f"{owner} option".strip())
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise UserError("\n".join(_word(item, owner) for item in error.errors())) from None

    def changes(self) -> dict[str, Any]:
        """The values that differ from the defaults, as plain data."""
        return self.model_dump(mode="json", exclude_defaults=True)


def _word(mistake: Mapping[str, Any], owner: str) -> str:
    key = ".".join(str(part) for part in (owner, *mistake["loc"]) if part != "")
    if mistake["type"] == "missing":
        return f"{key} needs a value."
    if mistake["type"] == "extra_forbidden":
        return f'There is no setting "{key}".'
    if mistake["type"] == "value_error":
        return ": ".join(filter(None, [key, str(mistake["ctx"]["error"])]))
    return f"{key}: {mistake['msg'].replace('Input', 'it', 1)}, but is {mistake['input']!r}."

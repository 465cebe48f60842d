"""A dashboard, whatever shape its file had. Attribute names follow the classic JSON."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

Options = dict[str, Any]


class _Saved(BaseModel):
    model_config = ConfigDict(
        allow_inf_nan=False,
        alias_generator=to_camel,
        validate_by_name=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, saved: Any) -> Any:
        """Grafana saves an option that was cleared as null or as an empty string."""
        return (
            {k: v for k, v in saved.items() if v is not None and v != ""}
            if isinstance(saved, dict)
            else saved
        )


class SourceReference(_Saved):
    type: str = ""
    uid: str = ""
    """Or, in older files, the name."""


Source = Annotated[SourceReference, BeforeValidator(lambda v: {"uid": v} if isinstance(v, str) else v)]


class Target(_Saved):
    ref_id: str = ""
    datasource: Source = Field(default_factory=SourceReference)
    expr: str = ""
    hide: bool = False
    instant: bool = False
    range: bool = False
    format: str = "time_series"
    legend_format: str = ""
    interval: str = ""
    interval_factor: float = Field(default=1, le=1000)
    panel_id: int | None = None
    """With the data source `-- Dashboard --`, the panel whose result is reused."""
    with_transforms: bool = False


class Override(_Saved):
    matcher: Options = {}
    properties: list[Options] = []


class FieldConfig(_Saved):
    defaults: Options = {}
    overrides: list[Override] = []


class Panel(_Saved):
    id: int | str | None = None
    title: str = ""
    description: str = ""
    type: str = ""
    datasource: Source = Field(default_factory=SourceReference)
    targets: list[Target] = []
    transformations: list[Options] = []
    field_config: FieldConfig = Field(default_factory=FieldConfig)
    options: Options = {}
    repeat: str = ""
    interval: str = ""
    max_data_points: float = 0
    time_from: str = ""
    time_shift: str = ""
    library_panel: Options = {}
    """Set only if the file does not hold the library panel's model."""

    @model_validator(mode="after")
    def _with_ref_ids(self) -> Self:
        taken = {target.ref_id for target in self.targets}
        free = (letter for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ" if letter not in taken)
        for position, target in enumerate(self.targets):
            target.ref_id = target.ref_id or next(free, str(position))
        return self


class Section(_Saved):
    """A row or a tab."""

    title: str = ""
    repeats: list[str] = []
    """The variables that it and the sections around it repeat over."""
    panels: list[Panel] = []


class Variable(_Saved):
    name: str = ""
    type: str = "query"
    query: Annotated[str, BeforeValidator(lambda v: v.get("query", "") if isinstance(v, dict) else v)] = ""
    datasource: Source = Field(default_factory=SourceReference)
    regex: str = ""
    sort: int = 0
    multi: bool = False
    include_all: bool = False
    all_value: str = ""
    current: Options = {}
    options: list[Options] = []
    auto: bool = False
    auto_count: int = 30
    auto_min: str = "10s"
    filters: list[Options] = []


class Dashboard(_Saved):
    uid: str = ""
    title: str = ""
    time_from: str = "now-6h"
    time_to: str = "now"
    variables: list[Variable] = []
    sections: list[Section] = []
    inputs: dict[str, str] = {}
    """The data sources that an import asks for, each with its plugin."""

    @property
    def panels(self) -> list[Panel]:
        return [panel for section in self.sections for panel in section.panels]

"""Models made of other models: a weighted average, or a second model on their predictions."""

from collections.abc import Sequence
from typing import Any

from riskbench import Context, Fitted, Model, Train, hook
from riskbench_blending.options import BlendOptions, MemberOptions, StackOptions

DEFAULT_MEMBERS = ("glm", "boosting", "forest")


def _members(options: MemberOptions, rivals: Sequence[str]) -> Sequence[str]:
    if options.members:
        return options.members
    return rivals if len(rivals) > 1 else list(dict.fromkeys([*rivals, *DEFAULT_MEMBERS]))


class Blend(Model[BlendOptions]):
    id = "blend"
    label = "Blend"
    summary = "A weighted average of other models, with weights earned on rows they did not see."
    options = BlendOptions
    default = True

    def members(self, options: BlendOptions, rivals: Sequence[str]) -> Sequence[str]:
        return _members(options, rivals)

    def columns(self, options: BlendOptions) -> Sequence[str]:
        return [options.premium] if options.premium else []

    def fit(self, train: Train, options: BlendOptions, context: Context) -> Fitted:
        from riskbench_blending.blend import blend

        return blend(train, options, context)


class Stack(Model[StackOptions]):
    id = "stack"
    label = "Stack"
    summary = "A second model that learns how to combine the predictions of the others."
    options = StackOptions

    def members(self, options: StackOptions, rivals: Sequence[str]) -> Sequence[str]:
        return _members(options, rivals)

    def fit(self, train: Train, options: StackOptions, context: Context) -> Fitted:
        from riskbench_blending.stack import stack

        return stack(train, options, context)


@hook
def riskbench_models() -> list[Model[Any]]:
    return [Blend(), Stack()]

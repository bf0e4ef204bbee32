"""Ways to improve a study's GLM, each offering its finding as an edit."""

from collections.abc import Callable, Iterable
from importlib import import_module

from pydantic import Field

from riskbench import Analysis, Block, ModelName, Options, Results, UserError


class AdviceOptions(Options):
    model: ModelName | None = Field(None, description="The GLM to work on, if there are several.")


class InteractionOptions(AdviceOptions):
    pairs: int = Field(6, ge=1, le=30, description="The most pairs to list.")


class ClusterOptions(AdviceOptions):
    groups: int | None = Field(
        None, ge=2, le=30, description="Groups per factor. By default, as many as the data support."
    )


def _on_glm(module: str) -> Callable[[Results, AdviceOptions], Iterable[Block]]:
    """The module's `advise`, imported only when there is a GLM to run it on."""

    def run(results: Results, options: AdviceOptions) -> Iterable[Block]:
        glms = [entry.name for entry in results.finishers if entry.contender.id == "glm"]
        if options.model and results.entry(options.model).name not in glms:
            raise UserError(f'This works on a GLM, but "{options.model}" is not one.')
        if glms:
            advise = import_module(f"{__name__}.{module}").advise
            yield from advise(results, options.model or glms[0], options)

    return run


ANALYSES = [
    Analysis(
        id, title, _on_glm(module), step="explain", subject=Results, options=options, order=order
    )
    for id, title, module, options, order in (
        ("interactions", "Interaction search", "interactions", InteractionOptions, 60),
        ("level-clusters", "Level clustering", "clusters", ClusterOptions, 61),
        ("glm-factors", "GLM factors", "editing", AdviceOptions, 62),
    )
]

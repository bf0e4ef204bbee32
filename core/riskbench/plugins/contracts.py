"""What a plugin can offer for tables: models, metrics and analyses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar

from riskbench.arrays import Floats
from riskbench.blocks import Block, Step
from riskbench.options import Options
from riskbench.rows import Rows, Train
from riskbench.tasks import TASKS, Task

if TYPE_CHECKING:
    from riskbench.plugins.context import Context

OptionsT = TypeVar("OptionsT", bound=Options)
EXTRAS = ("explain", "rating_tables", "breakdown", "ranks_only")


class Fitted(Protocol):
    """A fitted model: best a dataclass of arrays, numbers, text and other fitted models.

    It may also have any of these, which the host looks for by name:

    - `explain(train) -> Iterable[Block]`: its own charts and tables, given its training rows.
    - `rating_tables() -> Sequence[Table]`: tables that reproduce its predictions.
    - `breakdown(rows) -> Mapping[str, Floats]`: named parts, such as covers, that sum to the rate.
    - `aic` and `bic`: information criteria on its training rows.
    - `ranks_only = True`: its output orders risks and is not a price.
    """

    def predict(self, rows: Rows) -> Floats:
        """Each row's expected rate."""


class Model(ABC, Generic[OptionsT]):
    """A way of predicting a rate. Import modelling libraries in `fit`, to keep start-up quick."""

    id: ClassVar[str]
    label: ClassVar[str]
    summary: ClassVar[str] = ""  # One line for the model's card.
    tasks: ClassVar[Collection[str]] = tuple(TASKS)
    options: ClassVar[type[Options]] = Options
    default: ClassVar[bool] = False  # Entered when the user names no models.
    baseline: ClassVar[bool] = False  # Always entered, as the mark to beat.
    libraries: ClassVar[Collection[str]] = ()  # Packages, besides sklearn, whose objects it stores.

    @abstractmethod
    def fit(self, train: Train, options: OptionsT, context: "Context") -> Fitted: ...

    def columns(self, options: OptionsT) -> Sequence[str]:
        """Numeric columns to be given as `rows.extras`. They stop being proposed as features."""
        return ()

    def members(self, options: OptionsT, rivals: Sequence[str]) -> Sequence[str]:
        """The contenders this one combines: they enter the study and are fitted first.

        `rivals` names the study's other models, apart from baselines and combinations.
        """
        return ()


@dataclass(frozen=True)
class Outcomes:
    """Held-out rows as a metric sees them."""

    task: Task
    rate: Floats
    weight: Floats
    baseline: Floats  # The mean rate of the rows that each row's model was trained on.

    def totals(self, rate: Floats) -> Floats:
        """Rates on the scale of the target column."""
        return rate * self.weight if self.task.per_unit else rate


@dataclass(frozen=True)
class Metric:
    id: str
    label: str
    score: Callable[[Outcomes, Floats], float]  # From outcomes and predicted rates.
    _: KW_ONLY
    help: str = ""
    format: str = ""
    order_only: bool = False  # It depends on the predictions' order alone, so scores have it too.
    tasks: Collection[str] = tuple(TASKS)


@dataclass(frozen=True)
class Analysis:
    """`run(subject, options)` gives blocks, or none where the analysis does not apply.

    The subject is a `Book` or `Triangles` in the data and explore steps, and `Results` or
    `Reserves` after them. The study keeps the options, and the window makes a form of them.
    """

    id: str
    title: str
    run: Callable[[Any, Any], Iterable[Block]]
    _: KW_ONLY
    step: Step
    subject: type
    options: type[Options] = Options
    needs: str = ""  # What it lacks when it gives no blocks, such as "a premium column".
    order: int = 50  # Lower comes first within a step.
    on_request: bool = False  # Slow: it runs only once the study lists it under `analyses`.

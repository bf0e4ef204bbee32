"""The classical reserving methods, all built on development factors."""

from typing import Any

from riskbench import ReservingMethod, hook
from riskbench_chainladder.bootstrap import Bootstrap
from riskbench_chainladder.chain_ladder import ChainLadder
from riskbench_chainladder.expected import Benktander, BornhuetterFerguson, CapeCod, LevelCapeCod
from riskbench_chainladder.incurred import IncurredChainLadder, Munich


@hook
def riskbench_reserving_methods() -> list[ReservingMethod[Any]]:
    return [
        ChainLadder(),
        IncurredChainLadder(),
        Bootstrap(),
        BornhuetterFerguson(),
        Benktander(),
        CapeCod(),
        LevelCapeCod(),
        Munich(),
    ]

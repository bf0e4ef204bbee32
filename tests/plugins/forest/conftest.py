import pandas as pd
import pytest

NUMBERS = ["Amount", "ExpectedLoss", "IssueYear", "MaturityTerm", "Probabilityof1stLoss"]


@pytest.fixture(scope="session")
def bonds(shared):
    """The complete catastrophe bonds: five numeric features, three factors and the spread."""
    frame = pd.read_csv(shared / "data/small/catbonds.csv")
    frame = frame.assign(Spread=frame["SpreadPremiumtoLIBOR"] * 10_000)
    kept = frame.dropna(subset=[*NUMBERS, "Spread"]).reset_index(drop=True)
    return kept[[*NUMBERS, "RiskModeler", "SPRating", "TriggerType", "Spread"]]

import numpy as np
import pytest

from books import compared, policies

BOOK = policies().assign(
    PerUnit=lambda book: book["Premium"] / book["Exposure"],
    Chance=lambda book: 1 - np.exp(-book["Premium"] / 500),
)


def entered(task="pure-premium", frame=BOOK, **options):
    return compared(task, {"column": options}, frame, holdout=0.5)


def test_as_given_it_predicts_the_column_itself():
    predicted = entered(column="Premium", rebalance=False).predictions
    np.testing.assert_allclose(predicted["column"], BOOK["Premium"][predicted["row"]])


def test_a_rate_and_a_total_agree():
    total, rate = entered(column="Premium"), entered(column="PerUnit", basis="rate")
    np.testing.assert_allclose(rate.predictions["column"], total.predictions["column"])


@pytest.mark.parametrize(("task", "column"), [("frequency", "Premium"), ("claim", "Chance")])
def test_it_is_balanced_on_the_training_rows(task, column):
    assert entered(task, column=column).entry("column").training["train_balance"] == pytest.approx(
        1
    )


def test_the_other_models_do_not_get_it_as_a_feature():
    book = BOOK[["Age", "Exposure", "Claims", "Premium"]]
    results = compared(models={"column": {"column": "Premium"}}, frame=book, features=None)
    assert results.schema.features == ["Age"]


def test_blanks_fail_it_with_a_count():
    results = entered(
        frame=BOOK.assign(Premium=BOOK["Premium"].where(BOOK["Age"] > 20)), column="Premium"
    )
    assert '"Premium" is blank on' in results.failures["column"]

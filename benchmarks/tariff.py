"""The tariff against boosting on fremtpl2: time, and deviance on a held-out tenth."""

from glm import book
from threadpoolctl import threadpool_limits
from timing import best_of, ratio

from riskbench import Context


def compare():
    whole = book("frequency")
    train, test = (whole.take(rows) for rows in next(whole.folds(10, 0)))
    seconds = {}
    for id in ("tariff", "boosting"):
        deviance = test.deviance(Context().fit(id, train).predict(test)) / len(test)
        print(f"{id}: held-out deviance per policy × 100 is {100 * deviance:.3f}")
        seconds[id] = best_of(lambda id=id: Context().fit(id, train), 2)
    ratio(f"Tariff, {len(train):,} rows", seconds["tariff"], "boosting", seconds["boosting"])


if __name__ == "__main__":
    with threadpool_limits(1):
        compare()

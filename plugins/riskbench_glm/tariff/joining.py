"""Joins bands by straight lines, where a regression is so exact that the steps show."""

from dataclasses import replace

import numpy as np

from riskbench import Train
from riskbench_glm.rating.axes import Axis
from riskbench_glm.rating.cutting import band_means
from riskbench_glm.rating.rating import Rating, Term

GAIN, TELLING = 0.01, 4.0  # Joining must save this share of the deviance, and this χ².


def joined(rating: Rating, train: Train) -> Rating:
    terms, predictor = list(rating.terms), rating.predictor(train)
    deviance = train.deviance(predictor)
    for k, term in enumerate(terms):
        if len(term.grid) == 1 and term.grid[0].kind == "bands" and term.grid[0].spare > 2:
            spline = _spline(term, train)
            trial = predictor - term.at(train) + spline.at(train)
            left = train.deviance(trial)
            if left < deviance * (1 - max(GAIN, TELLING / len(train))):
                terms[k], predictor, deviance = spline, trial, left
    shift = train.mean - float(np.average(predictor, weights=train.weight))
    return replace(rating, intercept=rating.intercept + shift, terms=tuple(terms))


def _spline(term: Term, train: Train) -> Term:
    """Through each band's mean, with the end pieces carried out to the ends of the data."""
    feature, knots = term.grid[0].feature, band_means(term.grid[0], train)
    effects = term.effects.copy()
    slopes = np.diff(effects[:-1]) / np.diff(knots)
    ends = np.array([train.features[feature].min(), train.features[feature].max()])
    effects[[0, -2]] += slopes[[0, -1]] * (ends - knots[[0, -1]])
    knots[[0, -1]] = ends
    return Term((Axis(feature, "spline", knots),), effects, term.errors)

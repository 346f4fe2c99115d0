"""What the tests of numeric functions share."""

from fractions import Fraction
from functools import cache

import numpy as np
from flint import fmpq, fmpq_mat

import symreg

derived = cache(symreg.derive)


@cache
def function(problem):
    return derived(problem).lambdify()


@cache
def exported(problem, lang="en"):
    module = {}
    exec(derived(problem).python(lang), module)
    return module["estimate"]


def covariance(random, size):
    root = random.normal(size=(size, size))
    return root @ root.T + np.eye(size)


def exact(array):
    rows = np.reshape(array, (len(array), -1)).tolist()
    return fmpq_mat([[fmpq(*Fraction(value).as_integer_ratio()) for value in row] for row in rows])


def entries(matrix):
    return [int(value.p) / int(value.q) for value in matrix.entries()]

from fractions import Fraction

import pytest

from symreg.tables import read_table


@pytest.fixture
def table_of(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode(encoding))
        return read_table(path)

    return read


@pytest.fixture(scope="session")
def values():
    def exact(table, name):
        numbers = table.numbers(name)
        assert all(type(numerator) is int for numerator in numbers.numerators)
        return [Fraction(numerator, numbers.denominator) for numerator in numbers.numerators]

    return exact

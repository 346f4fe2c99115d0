"""When a result in floats is good enough."""

# An estimate whose term is smaller than the residual may well be zero, so it counts as that large.
LINE_TOLERANCE = 1e-12  # the relative error allowed with one or two parameters
TOLERANCE = 1e-11  # and with more
SAFE = 1e120  # between 1/SAFE and SAFE, sums of squares and their products neither overflow nor underflow


def sum_rounding(count: int) -> float:
    """The relative error of a dot product, which grows as a random walk does."""
    return float(4e-16 + 6e-18 * count**0.5)

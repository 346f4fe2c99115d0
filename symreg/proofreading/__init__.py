"""Finding the wrong formulas in a document: its mathematics, cut into links and judged in order."""

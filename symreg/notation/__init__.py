"""Text to an immutable formula tree, and the tree to LaTeX and text."""

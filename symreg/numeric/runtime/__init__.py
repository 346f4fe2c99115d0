"""Code that exported modules carry with them.

These modules are joined into one namespace, so they import only NumPy, the standard library and each other,
and no two of them define the same name.
"""

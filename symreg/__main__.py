"""The `symreg` program, and `python -m symreg`."""

import gc

from symreg.cli import main


def run() -> None:
    gc.freeze()  # searching the imported modules for garbage would take a sixth of a short command's time
    main(prog_name="symreg")


if __name__ == "__main__":
    run()

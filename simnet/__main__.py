"""``python -m simnet`` is the ``simnet`` command."""

from simnet.cli import main

if __name__ == "__main__":
    main()

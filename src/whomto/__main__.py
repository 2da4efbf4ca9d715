"""`python -m whomto`."""

from whomto.cli import main

if __name__ == "__main__":
    main()

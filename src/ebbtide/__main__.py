"""Run the command line as `python -m ebbtide`."""

from ebbtide.cli.app import main

if __name__ == "__main__":
    main()

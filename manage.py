#!/usr/bin/env python
"""The same as the `newsreel` command."""

from newsreel.cli import main

if __name__ == "__main__":
    main()

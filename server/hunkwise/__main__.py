"""`python -m hunkwise`."""

from hunkwise.cli.main import main

raise SystemExit(main())

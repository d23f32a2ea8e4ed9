"""`python -m bzsl_app.cli`, for where the `bzsl` script is not on the path."""

from . import main

raise SystemExit(main())

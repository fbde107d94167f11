"""Times proofbook's commands on a generated project: `nox -s bench -- --help`."""

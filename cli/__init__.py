"""The `bidzoo` command: one thin module a subcommand."""

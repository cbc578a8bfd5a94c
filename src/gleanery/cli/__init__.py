"""The command line: it parses arguments, calls the workspace, and prints the result.

Each group of commands has a module, whose `commands` `main` adds to the application. Heavy
imports wait inside the commands, so that `--help` and `--version` answer quickly.
"""

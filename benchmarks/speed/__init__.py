"""Times the commands as whole processes, against a made-up shop on loopback."""

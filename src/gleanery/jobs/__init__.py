"""Resumable jobs: their state, leases and the runner."""

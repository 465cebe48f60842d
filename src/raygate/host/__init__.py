"""Locks, files and processes on this machine."""

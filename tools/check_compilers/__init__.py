"""Builds and runs pivlet with many compilers and flags."""

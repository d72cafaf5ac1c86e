"""The program behind scripts/cost-report."""

"""Long runs: continued after a kill, or spread over a cluster."""

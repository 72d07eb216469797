"""Train Persing & Ng's (2016) system, and run their experiments."""

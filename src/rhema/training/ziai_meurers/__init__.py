"""Training and measuring the systems of Ziai & Meurers (2018)."""

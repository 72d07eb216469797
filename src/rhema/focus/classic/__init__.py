"""The focus classifier of Ziai & Meurers (2018): logistic regression on each word."""
